"""CoNLL-U writer, with senses in MISC and metadata in comments."""

import re
from collections.abc import Iterable, Iterator
from typing import IO
from urllib.parse import quote

from annotation.formats.conllu import SPACE_ESCAPES
from annotation.formats.exported import TaggedDocument, TaggedSentence
from annotation.text.model import Tokens
from annotation.text.optional_columns import HEAD, RELATION, XPOS
from annotation.text.passage import Target

_RESERVED = re.compile(r"[%|,=\s\\]")


def write_documents(documents: Iterable[TaggedDocument], file: IO[bytes]) -> None:
    for number, document in enumerate(documents, 1):
        lines = [f"# newdoc id = {' '.join(document.name.split())}"]
        lines += (
            f"# meta::{name} = {' '.join(value.split())}"
            for name, value in document.metadata.items()
        )
        for position, tagged_sentence in enumerate(document.sentences, 1):
            text = re.sub(r"[^\S ]| {2,}", " ", tagged_sentence.sentence.text.strip())
            lines += [
                f"# sent_id = d{number}.s{position}",
                f"# text = {text}",
                *_render_token_lines(tagged_sentence),
                "",
            ]
        file.write(("\n".join(lines) + "\n").encode())


def _render_token_lines(tagged_sentence: TaggedSentence) -> Iterator[str]:
    text, tokens = (
        tagged_sentence.sentence.text,
        tagged_sentence.build_tokens(covers_gaps=not tagged_sentence.sentence.tokens),
    )
    fine_tags, heads, relations = map(tokens.get_column, (XPOS, HEAD, RELATION))
    for index, (start, end) in enumerate(zip(tokens.starts, tokens.ends, strict=True)):
        is_last = index + 1 == len(tokens)
        spaces_after = text[end : None if is_last else tokens.starts[index + 1]]
        misc = [f"SpacesBefore={_escape_spaces(text[:start])}"] if start and not index else []
        if spaces_after != ("\n" if is_last else " "):
            misc.append(
                f"SpacesAfter={_escape_spaces(spaces_after)}" if spaces_after else "SpaceAfter=No"
            )
        for count, target in enumerate((t for t in tagged_sentence.targets if t.start == start), 1):
            misc += _render_misc_fields(target, tokens, index, str(count) if count > 1 else "")
        lemma = " ".join(tokens.lemmas[index].split()) or "_"
        head = "_" if heads[index] is None else str(heads[index] and index + 1 + heads[index])
        fine_tag = "_".join((fine_tags[index] or "_").split())
        fields = (
            str(index + 1), text[start:end], lemma, tokens.tags[index], fine_tag, "_", head,
            relations[index] or "_", "_",
        )  # fmt: skip
        yield "\t".join((*fields, "|".join(misc) or "_"))


def _render_misc_fields(target: Target, tokens: Tokens, index: int, suffix: str) -> list[str]:
    def escape_value(value: str) -> str:
        return "%5F" if value == "_" else _RESERVED.sub(lambda match: quote(match[0]), value)

    length = len(tokens.find_overlapping(target.start, target.end))
    values = {
        "Instance": escape_value(target.id),
        "Sense": ",".join(map(escape_value, target.senses)),
        "SenseLemma": escape_value(target.word.lemma)
        if target.word.lemma != tokens.lemmas[index]
        else "",
        "SensePos": (target.word.pos or "_") if target.word.pos != tokens.tags[index] else "",
        "SenseLength": str(length) if length > 1 else "",
        "Split": escape_value(target.split),
        "Special": target.special,
        "Provenance": target.provenance,
    }
    return [f"{key}{suffix}={value}" for key, value in values.items() if value]


def _escape_spaces(spaces: str) -> str:
    names = {space: "\\" + letter for letter, space in SPACE_ESCAPES.items()}
    return "".join(
        names.get(space) or (f"\\u{ord(space):04X}" if space.isspace() else space)
        for space in spaces
    )
