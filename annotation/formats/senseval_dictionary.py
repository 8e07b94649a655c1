"""Reader of Senseval lexical-sample dictionaries: <sense> elements in each <lexelt>."""

import re
from collections.abc import Iterator

from annotation.formats import markup
from annotation.formats.lexical_sample import parse_lexelt
from annotation.formats.records import InventoryEntry
from annotation.formats.source import Source
from annotation.text.model import Sense

_EXAMPLE = re.compile(r'"([^"]+)"')
# The Senseval-3 dictionary does not escape the quotation marks around a gloss's examples, so a
# value ends only before another attribute or the end of its tag.
_TEXT_ATTRIBUTE = re.compile(
    r"""(\s(?:gloss|definition|synset)\s*=\s*")(.*?)(?="(?:\s+[\w:-]+\s*=\s*["']|\s*/?>)|\Z)""",
    re.DOTALL,
)


def can_read(source: Source) -> bool:
    has_element = markup.has_element
    return (
        has_element(source, "lexelt")
        and has_element(source, "sense")
        and not has_element(source, "instance")
    )


def read_entries(source: Source) -> Iterator[InventoryEntry]:
    text = _TEXT_ATTRIBUTE.sub(
        lambda match: match[1] + match[2].replace('"', "&quot;").replace("<", "&lt;"), source.text
    )
    for lexelt in markup.parse_xml(source, text).iter("lexelt"):
        word = parse_lexelt(markup.get_required_attribute(source, lexelt, "item"))
        for sense in lexelt.iter("sense"):
            gloss = sense.get("gloss") or sense.get("definition") or markup.get_text(sense)
            synonyms = dict.fromkeys(sense.get("synset", "").replace(",", " ").split())
            synonyms.pop(word.lemma, None)
            definition, examples = _split_gloss(gloss)
            sense_id = markup.get_required_attribute(source, sense, "id")
            yield InventoryEntry(word, Sense(sense_id, definition, tuple(synonyms), examples))


def _split_gloss(gloss: str) -> tuple[str, tuple[str, ...]]:
    """Return the definition and the examples, which are quoted after its final punctuation."""
    match = re.search(r'[.;:]\s*+(?=")', gloss)
    if match is None:
        return gloss.strip(), ()
    return gloss[: match.end()].strip(" ;:\n"), tuple(_EXAMPLE.findall(gloss, match.end()))
