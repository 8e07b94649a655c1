"""Open the text of a project as one member may see it. Importing this module loads numpy."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Member, Project, Shard
from annotation.services.corpus.loading import load_corpus
from annotation.services.search.gold import find_gold_tokens
from annotation.stats.corpus import open_corpus
from annotation.stats.search.scope import SearchScope
from annotation.stats.shard import TextShard


class ShardRow(NamedTuple):
    key: str
    import_id: int
    import_kind: str


def load_search_scope(
    project: Project, member: Member | None, with_snippets: bool = False
) -> tuple[SearchScope, dict[TextShard, ShardRow]]:
    """Return the scope of `member`, who is None for the operator, and the row of each shard.

    Beside other text, the contexts of lexical samples are included only `with_snippets`.
    """
    corpus, shards = load_corpus(project), project.shards.exclude(kind=Shard.Kind.PAIRS)
    columns = ("directory", "key", "source_import", "source_import__kind")
    rows = {name: ShardRow(*row) for name, *row in shards.order_by("pk").values_list(*columns)}
    if not rows:
        raise Refusal(_("The project has no text to search. Import articles or background."))
    if with_snippets and len(rows) > len(corpus.texts):
        paths = tuple(Path(settings.CORPUS_ROOT, name) for name in rows)
        corpus = open_corpus(corpus.analyser_config, paths, (), corpus.cache_directory)
    if any(shard.directory.name not in rows for shard in corpus.texts):
        raise Refusal(_("The project's text has just changed. Search again."))
    row_by_shard = {shard: rows[shard.directory.name] for shard in corpus.texts}
    scope = SearchScope(
        corpus,
        {shard for shard, row in row_by_shard.items() if row.import_kind == "instances"},
        bool(member and member.is_blind),
        partial(find_gold_tokens, project, member, corpus),
    )
    return scope, row_by_shard
