"""Translate the feature names in a prediction's evidence, which are stored in English."""

from collections.abc import Iterable, Sequence
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.core.i18n import prefix_message

# A message compares equal to its English text, so it also serves as its own lookup key.
_SLOT_NAMES = (
    _("left word"), _("left second word"), _("left tag"), _("left clause"),
    _("left noun"), _("right word"), _("right second word"), _("right tag"),
    _("right clause"), _("right noun"), _("sentence"), _("topic"), _("form"),
)  # fmt: skip
_VIEW_NAMES = (
    *_SLOT_NAMES,
    *(_("{place} character", place=slot) for slot in _SLOT_NAMES),
    *(_("{place} class", place=slot) for slot in _SLOT_NAMES),
)
_GLOSS_EVIDENCE_NAMES = (_("definition"), _("word as defined"), _("example"), _("topic"))
_MESSAGES_BY_NAME = {name: name for name in (*_VIEW_NAMES, *_GLOSS_EVIDENCE_NAMES)}


def translate_features(features: Iterable[Sequence[Any]], method: str) -> list[tuple[str, float]]:
    """Return the (name, weight) pairs in `features` with translatable names.

    Other methods' features can be words of the text, which are not translated.
    """
    return [(_translate_feature_name(str(name), method), weight) for name, weight in features]


def _translate_feature_name(feature: str, method: str) -> str:
    view, colon, item = feature.partition(": ")
    if colon and view in _VIEW_NAMES:
        return prefix_message(_MESSAGES_BY_NAME[view], item)
    return _MESSAGES_BY_NAME.get(feature, feature) if method == "gloss" else feature
