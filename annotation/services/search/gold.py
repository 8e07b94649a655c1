"""Find the tokens whose gold sense satisfies a `sense` comparison. Importing this loads numpy."""

from collections import defaultdict
from itertools import compress

from django.db.models import QuerySet

from annotation.db.bulk import iter_chunks
from annotation.models import Gold, Member, Project, Sense, Sentence
from annotation.stats.corpus import Corpus
from annotation.stats.search.locations import Span, iter_span_tokens, locate_by_key, locate_by_text
from annotation.stats.search.regular_expressions import match_strings
from annotation.stats.search.syntax import Comparison
from annotation.stats.search.timeout import Timeout
from annotation.stats.shard import Integers, TextShard


def find_gold_tokens(
    project: Project,
    member: Member | None,
    corpus: Corpus,
    comparison: Comparison,
    timeout: Timeout,
) -> dict[TextShard, Integers]:
    """Return the positions in `corpus` of the instances whose gold satisfies `comparison`.

    Only the gold that `member` may see counts. A `member` of None is the operator.
    """
    gold: QuerySet[Gold] = (
        Gold.objects.filter_visible(member)
        if member
        else Gold.objects.filter(instance__project=project)
    )
    with timeout.suspend_clock():
        senses = Sense.objects.filter(word__in=gold.values("instance__word"), retired=False)
        rows = list(senses.order_by().values_list("pk", "word", "source_id", "number"))
    sense_ids = _select_senses(rows, comparison, timeout)
    with timeout.suspend_clock():
        spans = _load_spans(gold, sense_ids)
        keys = {span.document_key for span in spans}
        parts = locate_by_key(corpus, keys)
        # Format-1 shards have no keys, and a context taken from background text has a new one.
        parts |= locate_by_text(corpus, _load_sentence_texts(project, sorted(keys - parts.keys())))
        return dict(iter_span_tokens(parts, spans))


def _select_senses(
    rows: list[tuple[int, int, str, int]], comparison: Comparison, timeout: Timeout
) -> set[int]:
    """Match the senses' source ids or, for a word of which none matches, their numbers."""
    by_source_id = list(compress(rows, match_strings(comparison, [r[2] for r in rows], timeout)))
    matched_word_ids = {row[1] for row in by_source_id}
    rows = [row for row in rows if row[1] not in matched_word_ids]
    by_number = compress(rows, match_strings(comparison, [str(r[3]) for r in rows], timeout))
    return {row[0] for row in (*by_source_id, *by_number)}


def _load_spans(gold: QuerySet[Gold], sense_ids: set[int]) -> list[Span]:
    answers = gold.values_list("senses", flat=True).distinct() if sense_ids else ()
    return [
        Span(*row)
        for chunk in iter_chunks([answer for answer in answers if sense_ids.intersection(answer)])
        for row in gold.filter(senses__in=chunk).values_list(
            "instance__sentence__document__key",
            "instance__sentence__position",
            "instance__start",
            "instance__end",
        )
    ]


def _load_sentence_texts(project: Project, keys: list[str]) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for chunk in iter_chunks(keys):
        sentences = Sentence.objects.filter(document__project=project, document__key__in=chunk)
        for key, text in sentences.values_list("document__key", "text"):
            texts[key].append(text)
    return texts
