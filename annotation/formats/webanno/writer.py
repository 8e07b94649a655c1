"""Write documents as WebAnno TSV 3.3: as one file, or as a zip that INCEpTION's layout follows."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO

from annotation.core.hashing import compute_digest
from annotation.formats.exported import TaggedDocument, TaggedSentence
from annotation.formats.webanno.layers import LEMMA_LAYER, POS_LAYER, SENSE_FEATURES, SENSE_LAYER
from annotation.formats.webanno.projects import ANNOTATION_DIRECTORY
from annotation.formats.webanno.syntax import (
    FORMAT_PREFIX,
    compute_utf16_offsets,
    escape_text,
    escape_value,
)
from annotation.text.optional_columns import XPOS
from annotation.text.passage import Target

_HEADER = (
    f"{FORMAT_PREFIX}.3\n#T_SP={POS_LAYER}|PosValue|coarseValue\n#T_SP={LEMMA_LAYER}|value\n"
    f"#T_SP={SENSE_LAYER}|{'|'.join(SENSE_FEATURES)}\n\n"
)
_SNIPPETS_PER_FILE = 500
_MAX_NAME_LENGTH = 60
_UNSAFE_IN_FILE_NAME = re.compile(r'[%/\\:*?"<>|\x00-\x1f]|^[.~]')


def write_file(documents: Iterable[TaggedDocument], file: IO[bytes], annotator: str = "") -> None:
    """Write `documents` as one TSV file, with the labels of `annotator`, or the gold if ""."""
    file.write(_HEADER.encode())
    sentence_numbers, annotation_ids, offset = count(1), count(1), 0
    for document in documents:
        for position, tagged_sentence in enumerate(document.sentences, 1):
            text = tagged_sentence.sentence.text
            if text.strip():
                lines = [
                    f"\n#Sentence.id={escape_text(document.name)}~s{position}",
                    *(f"#Text={escape_text(line)}" for line in text.strip().split("\n")),
                    *_render_token_lines(
                        tagged_sentence, next(sentence_numbers), offset, annotator, annotation_ids
                    ),
                ]
                file.write(("\n".join(lines) + "\n").encode())
            offset += len(text.encode("utf-16-le")) // 2
        offset += 1


def write_archive(documents: Iterable[TaggedDocument], file: IO[bytes]) -> None:
    """Write a zip with a TSV file per article or batch of snippets.

    Labels go to `annotation/DOCUMENT/ANNOTATOR.tsv`, and gold to `DOCUMENT.tsv`.
    """
    used_paths: set[str] = set()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, batch in _iter_batches(documents):
            annotators = {
                target.annotator
                for document in batch
                for sentence in document.sentences
                for target in sentence.targets
            }
            file_name = _format_file_name(name)
            if file_name.lower() in used_paths:  # most file systems ignore case
                file_name += f"~{compute_digest(name, len(used_paths))[:8]}"
            used_paths.add(file_name.lower())
            for annotator in sorted(annotators or {""}):
                path = f"{file_name}.tsv"
                if annotator:
                    path = f"{ANNOTATION_DIRECTORY}/{path}/{_format_file_name(annotator)}.tsv"
                with archive.open(path, "w", force_zip64=True) as member:
                    write_file(batch, member, annotator)


def _iter_batches(
    documents: Iterable[TaggedDocument],
) -> Iterator[tuple[str, list[TaggedDocument]]]:
    snippets, numbers = [], count(1)
    for document in documents:
        if not document.is_snippet:
            yield document.name, [document]
            continue
        snippets.append(document)
        if len(snippets) == _SNIPPETS_PER_FILE:
            yield f"snippets-{next(numbers)}", snippets
            snippets = []
    if snippets:
        yield f"snippets-{next(numbers)}", snippets


def _format_file_name(name: str) -> str:
    def escape_match(match: re.Match[str]) -> str:
        return f"%{ord(match[0]):02X}"

    return _UNSAFE_IN_FILE_NAME.sub(escape_match, name[:_MAX_NAME_LENGTH])


def _render_token_lines(
    tagged_sentence: TaggedSentence,
    sentence_number: int,
    file_offset: int,
    annotator: str,
    annotation_ids: Iterator[int],
) -> Iterator[str]:
    text, tokens = tagged_sentence.sentence.text, tagged_sentence.build_tokens()
    offsets = compute_utf16_offsets(text)
    stacks: list[list[tuple[list[str], int]]] = [[] for _ in range(len(tokens))]
    spanning_ids = set()
    for target in tagged_sentence.targets:
        if target.annotator == annotator:
            indices = tokens.find_overlapping(target.start, target.end)
            for sense in target.senses or ("",):
                annotation = _list_feature_values(target, sense), next(annotation_ids)
                for index in indices:
                    stacks[index].append(annotation)
                if len(indices) > 1:
                    spanning_ids.add(annotation[1])
    # An annotation needs an id if it covers several tokens, or shares a token with another.
    shown_ids = spanning_ids | {pk for stack in stacks if len(stack) > 1 for _, pk in stack}
    fine_tags = tokens.get_column(XPOS)
    for index, (start, end) in enumerate(zip(tokens.starts, tokens.ends, strict=True)):
        tag = tokens.tags[index]
        values = (text[start:end], fine_tags[index] or tag, tag, tokens.lemmas[index])
        sense_cells = (
            "|".join(
                values[column] + (f"[{pk}]" if pk in shown_ids else "")
                for values, pk in stacks[index]
            )
            or "_"
            for column in range(len(SENSE_FEATURES))
        )
        position = f"{file_offset + offsets[start]}-{file_offset + offsets[end]}"
        cells = (f"{sentence_number}-{index + 1}", position, *map(_format_value, values))
        yield "\t".join((*cells, *sense_cells))


def _list_feature_values(target: Target, sense: str) -> list[str]:
    values = (
        target.id, *target.word, target.provenance, target.special, target.split,
        "yes" * target.unsure, sense,
    )  # fmt: skip
    return list(map(_format_value, values))


def _format_value(value: str) -> str:
    return escape_value(value) or "*"
