"""Load a project's stored text as the types that the Django-free packages use."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from annotation.core.hashing import compute_digest
from annotation.db.bulk import iter_chunks
from annotation.models import Document, IncludedCompound, Project, Sentence, Shard
from annotation.services.corpus.analysers import get_analyser_config
from annotation.text import model as text
from annotation.text.compounds import IncludedCompounds

if TYPE_CHECKING:
    from annotation.stats.corpus import Corpus


def get_corpus_shards(project: Project) -> list[Shard]:
    """Return the shards that corpus statistics are computed from.

    Snippets are biased towards their target words, so they are used only if the project has no
    articles or background text.
    """
    shards = list(project.shards.order_by("pk"))
    if any(shard.kind == Shard.Kind.TEXT for shard in shards):
        return [shard for shard in shards if shard.kind != Shard.Kind.SNIPPETS]
    return shards


def compute_corpus_key(project: Project) -> str:
    """Return a hash of the content of the shards that `get_corpus_shards` returns."""
    keys = sorted(shard.key for shard in get_corpus_shards(project))
    return compute_digest(
        keys, *_list_analysis_states(project), *sorted(load_included_compounds(project))
    )


def _list_analysis_states(project: Project) -> list[str]:
    """Describe how the shards were analysed. The list is empty for the default analyser."""
    if not (project.analyser or project.analysis_version):
        return []
    rows = project.shards.values_list("source_import__analysis_key", "source_import__analysis_step")
    states = sorted({key if step is None else f"{key}:{step}" for key, step in rows})
    return [*states, project.pipeline] if any(states) or project.pipeline else []


def load_included_compounds(project: Project) -> IncludedCompounds:
    """Return the longer tokens in which the headwords of `project` count as occurrences."""
    rows = IncludedCompound.objects.filter(project=project.pk)
    return frozenset(rows.values_list("headword", "lemma"))


def get_cache_directory() -> Path:
    return Path(settings.SENSELOOM_HOME, "cache")


def load_corpus(project: Project) -> Corpus:
    """Open the corpus over the shards of `project`."""
    from annotation.stats.corpus import open_corpus

    shards = get_corpus_shards(project)
    pair_paths = tuple(shard.path for shard in shards if shard.kind == Shard.Kind.PAIRS)
    text_paths = tuple(shard.path for shard in shards if shard.kind != Shard.Kind.PAIRS)
    return open_corpus(
        get_analyser_config(project),
        text_paths,
        pair_paths,
        get_cache_directory(),
        load_included_compounds(project),
    )


def load_documents(ids: Iterable[int]) -> dict[int, text.Document]:
    """Return the documents in `ids`, with sentences and tokens, by primary key."""
    documents = {}
    for chunk in iter_chunks(ids):
        sentences = defaultdict(list)
        rows = Sentence.objects.filter(document__in=chunk).values_list("document", "text", "tokens")
        for document, content, tokens in rows:
            sentences[document].append(text.Sentence(content, text.Tokens.from_bytes(tokens)))
        for pk, key in Document.objects.filter(pk__in=chunk).values_list("pk", "key"):
            documents[pk] = text.Document(key, sentences[pk])
    return documents
