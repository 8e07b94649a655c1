"""Tag new text with a method trained on a project. Shared by the page, API and command."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from annotation.core.garbage_collection import disable_gc
from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.core.progress import Progress, ignore_progress
from annotation.models import Project
from annotation.text.analysis import compute_sentence_starts, find_sentence_index
from annotation.text.model import Document, Instance, Word
from annotation.text.passage import Passage
from disambig.methods import method_named
from disambig.methods.contract import Method, Prediction
from disambig.services.inference.fitting import fit_method, predict_with_cache
from disambig.services.inference.vocabulary import Vocabulary, get_vocabulary
from disambig.services.method_context import attach_method_context

_BATCH_CHARACTERS = 200_000


class TaggedInstance(NamedTuple):
    """A target in an input passage, with its prediction."""

    passage_index: int
    """The zero-based index of the passage in the input."""
    id: str
    """The target's id in the source, or ""."""
    document: str
    word: Word
    text: str
    """The sentence text. `start` and `end` are offsets into it."""
    start: int
    end: int
    offset: int
    """The character offset of the sentence in the passage."""
    excerpt: str
    """The passage text if the passage is the context of a single instance, otherwise ""."""
    prediction: Prediction
    gloss: str
    """The `Sense.summary` of the predicted sense, or "" if the method abstains."""
    method: Method
    """The method that made the prediction, for its notes and its description of the scores."""


def disambiguate_passages(
    project: Project, passages: Iterable[Passage], method_name: str = "auto"
) -> Iterator[TaggedInstance]:
    """Tag `passages` within an HTTP request, and therefore without an encoder.

    Jobs call `tag_passages` directly.
    """
    method = attach_method_context(method_named(method_name)(), project, in_request=True)
    return tag_passages(project, passages, method, use_cache=True)


def tag_passages(
    project: Project,
    passages: Iterable[Passage],
    method: Method,
    progress: Progress = ignore_progress,
    use_cache: bool = False,
) -> Iterator[TaggedInstance]:
    """Tag each passage's targets or, if it has none, every ambiguous word in it.

    `method` has its context but is not fitted. `passages` is read in batches, as results are
    consumed. `use_cache` reuses this process's earlier fits; it is for methods with no encoder.
    """
    vocabulary = get_vocabulary(project)
    batches = (_extract_instances(batch, vocabulary) for batch in _iter_passage_batches(passages))
    first_batches = list(islice(batches, 2))
    predict: Callable[[list[Instance]], dict[Instance, Prediction]]
    if use_cache:
        predict = partial(predict_with_cache, project, method, vocabulary.word_ids)
    else:
        # A short text needs only the gold of its own words.
        is_short = len(first_batches) < 2
        words = (
            {i.word for batch in first_batches for _, i in batch}
            if is_short
            else vocabulary.word_ids
        )
        progress(0, _("Reading the gold labels"))
        word_ids = [vocabulary.word_ids[word] for word in words if word in vocabulary.word_ids]
        predict = fit_method(project, method, word_ids).predict
    for batch in chain(first_batches, batches):
        predictions = predict([instance for _, instance in batch])
        glosses = vocabulary.get_glosses({instance.word for _, instance in batch})
        for location, instance in batch:
            prediction = predictions.get(instance) or Prediction()
            gloss = glosses[instance.word].get(prediction.sense or "", "")
            yield TaggedInstance(*location, prediction, gloss, method)


def _iter_passage_batches(passages: Iterable[Passage]) -> Iterator[list[tuple[int, Passage]]]:
    batch, character_count = [], 0
    for index, passage in enumerate(passages):
        batch.append((index, passage))
        character_count += len(passage.text)
        if character_count >= _BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


_TargetLocation = tuple[int, str, str, Word, str, int, int, int, str]
"""The fields of `TaggedInstance` that precede `prediction`."""


@disable_gc()
def _extract_instances(
    batch: list[tuple[int, Passage]], vocabulary: Vocabulary
) -> list[tuple[_TargetLocation, Instance]]:
    instances, inner_words = [], vocabulary.get_inner_words()
    documents = vocabulary.analyse_passages([passage for _, passage in batch])
    for (passage_index, passage), sentences in zip(batch, documents, strict=True):
        document = Document(compute_digest(passage.text), sentences)
        starts = compute_sentence_starts(sentence.text for sentence in document.sentences)
        excerpt, spans = passage.text if passage.is_excerpt else "", []
        for target in passage.targets:
            position = find_sentence_index(starts, target.start)
            start, end = target.start - starts[position], target.end - starts[position]
            word = vocabulary.resolve_word(
                target.word, document.sentences[position].tokens, start, end
            )
            spans.append((target.id, position, word, start, end))
        if not passage.targets:
            for position, sentence in enumerate(document.sentences):
                matches = vocabulary.find_words(sentence, inner_words)
                spans += [("", position, *match) for match in matches]
        for target_id, position, word, start, end in spans:
            instance = Instance(
                f"{document.key}:{position}:{start}", word, document, position, start, end
            )
            text = instance.sentence.text
            location = (
                passage_index,
                target_id,
                passage.id,
                word,
                text,
                start,
                end,
                starts[position],
                excerpt,
            )
            instances.append((location, instance))
    return instances
