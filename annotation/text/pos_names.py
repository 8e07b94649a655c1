"""Display names of the parts of speech. English uses the lower-case tags, which are short."""

from annotation.core.i18n import make_message as _

POS_NAMES = {
    "NOUN": _("noun"), "PROPN": _("propn"), "VERB": _("verb"), "ADJ": _("adj"),
    "ADV": _("adv"), "ADP": _("adp"), "AUX": _("aux"), "CCONJ": _("cconj"),
    "SCONJ": _("sconj"), "DET": _("det"), "INTJ": _("intj"), "NUM": _("num"),
    "PART": _("part"), "PRON": _("pron"), "SYM": _("sym"), "PUNCT": _("punct"),
}  # fmt: skip


def get_pos_name(tag: str) -> str:
    return str(POS_NAMES.get(tag, tag.lower()))
