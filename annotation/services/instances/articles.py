"""Split the text of an article at the boundaries of instances."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from annotation.models import Document, Instance


class SegmentedSentence(NamedTuple):
    """A sentence as consecutive segments, each with the ids of the instances that cover it."""

    pk: int
    segments: list[tuple[str, list[int]]]


def list_document_instances(document: Document) -> list[Instance]:
    """Return the instances of `document` in text order, an enclosing span before a nested one."""
    instances = Instance.objects.filter(sentence__document=document)
    return list(instances.order_by("sentence__position", "start", "-end"))


def iter_segmented_sentences(
    document: Document, instances: Iterable[Instance]
) -> Iterator[SegmentedSentence]:
    """Yield each sentence of `document`, split at the boundaries of `instances`.

    Splitting on the server spares the browser from counting code points.
    """
    spans_by_sentence = defaultdict(list)
    for instance in instances:
        spans_by_sentence[instance.sentence_id].append((instance.pk, instance.start, instance.end))
    for sentence_id, text in document.sentences.values_list("pk", "text"):
        spans = spans_by_sentence[sentence_id]
        offsets = {offset for _, start, end in spans for offset in (start, end)}
        segments = [
            (text[left:right], [pk for pk, start, end in spans if start <= left < end])
            for left, right in pairwise(sorted({0, len(text), *offsets}))
        ]
        yield SegmentedSentence(sentence_id, segments)
