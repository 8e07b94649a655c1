"""The default written forms of collocations, cached per word."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from annotation.models import Project, Word
from annotation.models.querysets import filter_with_exists
from annotation.services.collocations.entries import get_active_entries
from annotation.services.corpus.loading import load_corpus
from annotation.stats.entries import Collocation


def get_default_forms(
    project: Project, collocations: Mapping[int, Collection[Collocation]], lemmas: Mapping[int, str]
) -> dict[int, dict[Collocation, str]]:
    """Return the commonest form of `collocations`. They, `lemmas` and the result are by word id.

    Pass all the active collocations of a word, or its cached forms are replaced.
    """
    if not collocations:
        return {}
    from annotation.services.collocations.statistics import get_cached_statistics
    from annotation.stats.written_forms import compose_written_form, find_written_forms

    corpus = load_corpus(project)
    if not corpus.texts:
        return {
            pk: {item: "".join(compose_written_form(item, lemmas[pk], corpus)) for item in items}
            for pk, items in collocations.items()
        }
    ordered = {pk: sorted(items) for pk, items in collocations.items()}

    def find_forms(word: Word) -> list[str]:
        lines = find_written_forms(corpus, word.to_text_model(), ordered[word.pk])
        return ["".join(lines[item]) for item in ordered[word.pk]]

    forms = get_cached_statistics(project, "written forms", ordered, find_forms)
    return {pk: dict(zip(ordered[pk], texts, strict=True)) for pk, texts in forms.items()}


def refresh_default_forms(
    project: Project, word_ids: Collection[int] | None = None
) -> dict[int, dict[Collocation, str]]:
    """Return `get_default_forms` for the active collocations of `word_ids`, or of all words.

    A word is omitted if all its collocations have a stored form.
    """
    entries = get_active_entries(project)
    if word_ids is not None:
        entries = filter_with_exists(entries, word__in=word_ids)
    collocations, lemmas = defaultdict(list), {}
    rows = entries.values_list("word", "word__lemma", "written_form", *Collocation._fields)
    for pk, lemma, stored_form, *fields in rows:
        collocations[pk].append(Collocation(*fields))
        if not stored_form:
            lemmas[pk] = lemma
    return get_default_forms(project, {pk: collocations[pk] for pk in lemmas}, lemmas)
