"""Turn search lines into instances, examples or collocations. Importing this loads numpy."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple
from uuid import uuid4

from annotation.core.i18n import format_truncated_list, join_sentences
from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext
from annotation.db.bulk import iter_chunks
from annotation.db.locks import acquire_project_lock
from annotation.errors import Refusal
from annotation.models import Entry, Event, EventAction, Instance, Member, Sense, Word
from annotation.services.collocations.judgements import save_judgement
from annotation.services.collocations.resolution import resolve_collocation
from annotation.services.collocations.suggestions import refresh_dictionary_suggestions
from annotation.services.dictionary.examples import keep_example
from annotation.services.instances.extraction import InstanceSearchReport, insert_instances
from annotation.services.instances.occurrence_search import (
    InstanceCandidate,
    compute_instance_shuffle_key,
    split_stored_tokens,
)
from annotation.services.search.headwords import (
    HeadwordChoice,
    Target,
    find_targets,
    save_new_words,
)
from annotation.services.search.results import ProjectSearch, ResultLine
from annotation.services.search.sentences import store_sentences
from annotation.stats.collocation_parser import parse_collocation
from annotation.stats.entries import Collocation
from annotation.stats.search.request import SearchRequest

MAX_INSTANCE_COUNT = 10_000


class ActionReport(NamedTuple):
    added: int
    summary: str
    words: list[Word]


def use_search_lines(
    member: Member,
    request: SearchRequest,
    action: str,
    line_ids: Sequence[str],
    choice: HeadwordChoice,
) -> ActionReport:
    """Apply `action` (instances, examples or collocations) to the lines with `line_ids`.

    Without `line_ids`, all lines of the result or of its sample become instances.
    """
    if action == "instances" and not member.can_curate:
        raise Refusal(_("Only a curator can make instances from a search."))
    if not line_ids and action != "instances":
        raise Refusal(_("Select at least one line."))
    search = ProjectSearch(member.project, member, request)
    lines = (
        search.find_lines_by_id(line_ids) if line_ids else search.find_all_lines(MAX_INSTANCE_COUNT)
    )
    if choice.sense:
        choice = choice._replace(lemma=choice.sense.word.lemma)
    targets = find_targets(search, [item.line for item in lines], choice)
    if action == "instances":
        added, summary = _add_instances(member, search, targets)
    elif action == "examples":
        added, summary = _add_examples(member, lines, targets, choice.sense)
    else:
        added, summary = _add_collocations(member, search, targets, choice.sense)
    if skipped_count := len(lines) - len(targets):
        note = ngettext(
            "Skipped {n:,} match that lacks the headword.",
            "Skipped {n:,} matches that lack the headword.",
            skipped_count,
        )
        summary = join_sentences(summary, note)
    return ActionReport(added, summary, list(dict.fromkeys(target.word for target in targets)))


def _add_instances(member: Member, search: ProjectSearch, targets: list[Target]) -> tuple[int, str]:
    project = member.project
    with acquire_project_lock(project.name, wait=False) as is_acquired:
        if not is_acquired:
            raise Refusal(_("An import or another job is changing this project. Try again later."))
        save_new_words(member, targets)
        sentences = store_sentences(search, [target.line for target in targets])
        candidates = {}
        for line, word, start, end in targets:
            sentence = sentences[line]
            key = compute_instance_shuffle_key(
                sentence.document.key, sentence.position, start, end, ""
            )
            candidates[sentence.pk, start, end] = InstanceCandidate(
                key, sentence.pk, word.pk, start, end
            )
        for ids in iter_chunks({sentence.pk for sentence in sentences.values()}):
            instances = Instance.objects.filter(sentence__in=ids)
            for span in instances.values_list("sentence", "start", "end"):
                candidates.pop(span, None)
        spans_by_sentence = defaultdict(list)
        for sentence_id, start, end in candidates:
            spans_by_sentence[sentence_id].append((start, end))
        split_stored_tokens(spans_by_sentence, search.scope.corpus.analyser)
        if added := insert_instances(project, list(chain.from_iterable(candidates.values()))):
            Event.objects.create(
                project=project,
                member=member,
                action=EventAction.FIND_INSTANCES,
                detail={"added": added},
            )
    word_ids = {candidate.word for candidate in candidates.values()}
    refresh_dictionary_suggestions(project, word_ids)
    return added, InstanceSearchReport(added, len(word_ids), []).summary


def _add_examples(
    member: Member, lines: list[ResultLine], targets: list[Target], sense: Sense | None
) -> tuple[int, str]:
    save_new_words(member, targets)
    sources = {item.line: item.source for item in lines}
    for line, word, __, __ in targets:
        keep_example(member, word, line.concordance_line, sources[line], sense)
    return len(targets), ngettext(
        "Kept {n:,} line as an example.", "Kept {n:,} lines as examples.", len(targets)
    )


def _add_collocations(
    member: Member, search: ProjectSearch, targets: list[Target], sense: Sense | None
) -> tuple[int, str]:
    """Judge each distinct match as having `sense`, or several senses if that is None."""
    corpus = search.scope.corpus
    collocations: dict[tuple[str, str, Collocation], tuple[Target, str]] = {}
    # A search that is limited to one neighbour stands for that pair.
    neighbours = dict(condition.partition("=")[::2] for condition in search.request.only)
    for target in targets:
        line, word, start, end = target
        parts = (
            neighbours.get("left", ""),
            f"{line.text[line.start : start]}~{line.text[end : line.end]}",
            neighbours.get("right", ""),
        )
        text = corpus.analyser.separator.join(filter(None, parts))
        collocation = parse_collocation(corpus, word.to_text_model(), text)
        written_form = text.replace("~", line.text[start:end])
        collocations.setdefault((word.key, word.pos, collocation), (target, written_form))
    save_new_words(member, targets)
    status = Entry.Status.SENSE if sense else Entry.Status.SEVERAL
    for (__, __, parsed), (target, __) in collocations.items():
        collocation = resolve_collocation(corpus, target.word, parsed, prefer_relation=True)
        sense_id = sense.pk if sense else None
        save_judgement(member, uuid4(), target.word.pk, collocation, status, sense_id)
    names = format_truncated_list([written_form for __, written_form in collocations.values()])
    if sense:
        return len(collocations), _(
            "Added to the collocations of sense {number}: {names}.",
            number=sense.number,
            names=names,
        )
    return len(collocations), _("Added as collocations with several senses: {names}.", names=names)
