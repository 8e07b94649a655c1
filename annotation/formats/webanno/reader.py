"""Convert WebAnno documents to passages, with the spans of their sense layer as targets."""

from collections.abc import Iterator

from annotation.core.i18n import make_message as _
from annotation.formats.running_text import map_file_tags
from annotation.formats.sense_keys import refine_inferred_word
from annotation.formats.source import Source
from annotation.formats.webanno import projects
from annotation.formats.webanno.layers import LEMMA_LAYER, POS_LAYER, choose_sense_feature
from annotation.formats.webanno.syntax import FORMAT_PREFIX, Annotation, TsvDocument, iter_documents
from annotation.text.languages import LANGUAGES, get_analyser
from annotation.text.model import Tokens, Word
from annotation.text.optional_columns import XPOS, drop_empty_columns
from annotation.text.passage import Passage, Target
from annotation.text.tags import TAG_CODES, is_punctuation, parse_pos

_MAX_WORD_LENGTH = 4
_MAX_UNSEGMENTED_SHARE = 0.2
_MIN_CHARACTER_TOKEN_COUNT = 6


def can_read(source: Source) -> bool:
    return source.head.lstrip().startswith(FORMAT_PREFIX)


def read_documents(source: Source) -> Iterator[Passage]:
    return (_build_passage(source, document) for document in iter_documents(source))


def read_instances(source: Source) -> Iterator[Passage]:
    """Yield each document with its targets. An annotator's stacked spans are one label."""
    for document in iter_documents(source):
        passage = _build_passage(source, document)
        layer, feature = choose_sense_feature(source, document.annotations.values())
        targets: dict[object, Target] = {}
        for annotation in document.annotations.values():
            if annotation.layer == layer:
                new_target = _build_target(source, passage, annotation)
                key = (new_target.start, new_target.end, new_target.id, new_target.word)
                target = targets.setdefault(key, new_target)
                sense = annotation.features.get(feature)
                if sense and sense not in target.senses:
                    target.senses += (sense,)
        for target in targets.values():
            refine_inferred_word(target)
            if projects.is_initial_file(source):  # suggestions to the annotators, not labels
                target.senses, target.special = (), ""
        passage.targets = list(targets.values())
        yield passage


def _build_passage(source: Source, document: TsvDocument) -> Passage:
    text = "".join(document.parts)
    passage = Passage(
        text,
        document.name or projects.get_document_id(source),
        sentence_ends=[*document.sentence_starts[1:], len(text)],
    )
    features = {
        (annotation.layer, annotation.start, annotation.end): annotation.features
        for annotation in document.annotations.values()
    }
    tokens, fine_tags = Tokens(), []
    for span in document.token_spans:
        pos_features = features.get((POS_LAYER, *span), {})
        fine_tag, tag = pos_features.get("PosValue", ""), pos_features.get("coarseValue", "")
        lemma = features.get((LEMMA_LAYER, *span), {}).get("value", "")
        tokens.add_token(*span, lemma, tag if tag in TAG_CODES else fine_tag)
        fine_tags.append(fine_tag if fine_tag not in ("", tag) else None)
    tokens.optional_columns = drop_empty_columns({XPOS: fine_tags})
    if tokens.tags.count("") * 2 < len(tokens):
        passage.tokens = tokens
        return map_file_tags(passage, source.language)
    if LANGUAGES[source.language].separator or _is_segmented(text, document.token_spans):
        tokens.tags, passage.tokens = [""] * len(tokens), tokens
    return passage


def _is_segmented(text: str, token_spans: list[tuple[int, int]]) -> bool:
    """Return whether Chinese or Japanese tokens are words.

    Given raw text, INCEpTION makes a token of each run of one script, or of each character.
    """
    surfaces = (text[start:end] for start, end in token_spans)
    lengths = [len(item) for item in surfaces if not item.isascii() and not is_punctuation(item)]
    if len(lengths) >= _MIN_CHARACTER_TOKEN_COUNT and max(lengths) == 1:
        return False
    unsegmented_length = sum(length for length in lengths if length > _MAX_WORD_LENGTH)
    return unsegmented_length <= _MAX_UNSEGMENTED_SHARE * sum(lengths)


def _build_target(source: Source, passage: Passage, annotation: Annotation) -> Target:
    """Return the target of `annotation`, without its senses."""
    start, end, features = annotation.start, annotation.end, annotation.features
    if not passage.text[start:end].strip():
        raise source.make_error(annotation.line, _("the span marks no text."))
    lemma = features.get("lemma") or _infer_lemma(source.language, passage, start, end)
    return Target(
        Word(lemma, parse_pos(features.get("pos", "")) or ""),
        start,
        end,
        annotation.line,
        features.get("instance") or f"{passage.id}.{start}",
        annotator=projects.get_annotator(source),
        split=features.get("split", "").lower(),
        special=features.get("special", "").lower(),
        unsure=features.get("unsure", "").lower() in ("yes", "true"),
        provenance=(
            "curated"
            if projects.is_curation_file(source)
            else features.get("provenance", "").lower()
        ),
        is_word_inferred=not features.get("lemma"),
    )


def _infer_lemma(language: str, passage: Passage, start: int, end: int) -> str:
    if (tokens := passage.tokens) and len(span := tokens.find_overlapping(start, end)) == 1:
        index = span.start
        if tokens.lemmas[index] and (tokens.starts[index], tokens.ends[index]) == (start, end):
            return tokens.lemmas[index]
    return get_analyser(language).infer_headword(passage.text, start, end)
