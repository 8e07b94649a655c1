"""The example queries of the search page."""

from annotation.core.i18n import make_message as _

_WORDS = {
    "zh": ("打", "打电话", "*化", "打*电话"),
    "ja": ("出る", "手を出す", "*的", "手*出す"),
    "en": ("take", "take part", "*ness", "take * of"),
}


def list_example_queries(language: str) -> list[tuple[str, str]]:
    """Return (query, description) pairs for text in `language`."""
    word, phrase, suffix, gap = _WORDS.get(language, _WORDS["en"])
    return [
        (word, _("A word, with its inflections and spellings")),
        (phrase, _("A phrase, however the text was segmented")),
        (suffix, _("Words with this ending")),
        (gap, _("A phrase with a gap")),
        ('[pos="ADJ"] [pos="NOUN"]', _("CQL, the Corpus Query Language: an adjective and a noun")),
        (
            f'[lemma="{word}"] []{{0,3}} [pos="NOUN"] within <s/>',
            _("A word, up to three tokens and a noun, in one sentence"),
        ),
        (f'[lemma="{word}" & sense="2"]', _("The instances of a word whose gold is sense 2")),
    ]
