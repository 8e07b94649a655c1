"""Search the text of a project as one member may see it. Importing this module loads numpy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from annotation.core.hashing import compute_digest
from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks
from annotation.errors import Refusal
from annotation.models import Document, Member, Project, Sentence
from annotation.services.corpus.metadata import describe_document, filter_visible_fields
from annotation.services.corpus.opaque_ids import MemberIdCodec
from annotation.services.search.scope import load_search_scope
from annotation.stats.search.breakdown import Breakdown, compute_breakdown, count_searched_tokens
from annotation.stats.search.cql_parser import parse_cql
from annotation.stats.search.engine import CorpusSearch
from annotation.stats.search.lines import SearchLine
from annotation.stats.search.request import MAX_LINE_COUNT, SearchRequest
from annotation.stats.search.syntax import iter_comparisons
from annotation.stats.shard import TextShard

_MAX_PAGE_SIZE = 1000


@dataclass(slots=True)
class ResultLine:
    index: int
    """In the order of the result. Unlike a corpus position, it reveals no file order."""
    line: SearchLine
    source: str = ""
    """The citation of its document."""
    article_id: int | None = None

    @property
    def id(self) -> str:
        """Names the line within its request. It no longer resolves if the result changes."""
        return f"{self.index}-{compute_digest(self.line.text, self.line.start)[:8]}"

    @property
    def fields(self) -> list[tuple[str, str]]:
        return list(self.line.metadata.items())

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, **self.line.to_json(), "article_id": self.article_id}


class SearchResult(NamedTuple):
    match_count: int
    line_count: int
    """The size of the sample, if there is one."""
    lines: list[ResultLine]

    def to_json(self) -> dict[str, Any]:
        return {"count": self.match_count, "lines": [line.to_json() for line in self.lines]}


class ProjectSearch:
    """One `request` on `project`, by `member`. A `member` of None is the operator."""

    def __init__(self, project: Project, member: Member | None, request: SearchRequest) -> None:
        self.project, self.member, self.request = project, member, request
        comparisons = (
            iter_comparisons(parse_cql(request.cql).pattern) if request.cql.strip() else ()
        )
        self.uses_senses = any(comparison.name == "sense" for comparison in comparisons)
        self.scope, self.shard_rows = load_search_scope(project, member, self.uses_senses)

    def find_lines(self, offset: int, limit: int) -> SearchResult:
        """Return the count of all matches, and `limit` lines from `offset`, with their sources."""
        count, matches = CorpusSearch(self.scope, self.request).find_matches(offset, limit)
        lines = [
            ResultLine(index, SearchLine(self.scope, match))
            for index, match in enumerate(matches, offset)
        ]
        self._add_sources(lines)
        return SearchResult(count, min(count, self.request.sample or count), lines)

    def find_all_lines(self, limit: int = MAX_LINE_COUNT) -> list[ResultLine]:
        """Return every line of the result, or raise `Refusal` if there are more than `limit`."""
        if (line_count := self.find_lines(0, 0).line_count) > limit:
            raise Refusal(
                _(
                    "The result has {count:,} lines, and at most {limit:,} can be used at once. "
                    "Take a sample.",
                    count=line_count,
                    limit=limit,
                )
            )
        return self.find_lines(0, line_count).lines

    def find_lines_by_id(self, line_ids: Sequence[str]) -> list[ResultLine]:
        """Return the lines that have `line_ids`, which come from one page of this result."""
        prefixes = (line_id.partition("-")[0] for line_id in line_ids)
        indices = [int(prefix) for prefix in prefixes if prefix.isdecimal() and len(prefix) < 12]
        offset = min(indices, default=0)
        limit = min(max(indices, default=0) - offset + 1, _MAX_PAGE_SIZE)
        selected_ids = set(line_ids)
        lines = [line for line in self.find_lines(offset, limit).lines if line.id in selected_ids]
        if len(lines) < len(selected_ids):
            raise Refusal(_("The result has changed since these lines were shown. Search again."))
        return lines

    def count_tokens(self) -> int:
        """Return the size of the text that the request covers."""
        request = self.request
        if not (request.where or request.only or "within" in request.cql):
            return self.scope.corpus.token_count
        return count_searched_tokens(CorpusSearch(self.scope, request))

    def compute_breakdown(self, grouping: str, limit: int) -> Breakdown:
        """Count all matches, not only a sample, by `grouping`."""
        search = CorpusSearch(self.scope, replace(self.request, sample=None))
        return compute_breakdown(search, grouping, limit)

    def build_table(self) -> tuple[list[str], Iterator[list[str]]]:
        """Return the columns and the rows of a download of all lines."""
        lines, names = self.find_all_lines(), self.scope.list_field_names()
        columns = ["left", "match", "right"]
        rows = (
            [*item.line.concordance_line, *(item.line.metadata.get(name, "") for name in names)]
            for item in lines
        )
        return columns + [f"doc.{name}" if name in columns else name for name in names], rows

    def _add_sources(self, lines: list[ResultLine]) -> None:
        visible_lines = [
            item.line for item in lines if not self.scope.is_source_hidden(item.line.match.shard)
        ]
        documents = self.find_documents(visible_lines)
        codec = self.member and MemberIdCodec(self.member, "document")
        for item in lines:
            if document := documents.get(item.line):
                item.line.metadata = item.line.metadata or filter_visible_fields(
                    self.member, document.metadata
                )
                if document.kind == Document.Kind.ARTICLE:
                    item.article_id = codec.encode_id(document.pk) if codec else document.pk
            item.source = describe_document(self.member, item.line.metadata)

    def find_documents(self, lines: Sequence[SearchLine]) -> dict[SearchLine, Document]:
        """Return the stored document of those `lines` that are not background text."""
        keys = {line: key for line in lines if (key := line.document_key)}
        by_key = {
            document.key: document
            for chunk in iter_chunks(set(keys.values()))
            for document in self.project.documents.filter(key__in=chunk)
        }
        documents = {line: by_key[key] for line, key in keys.items() if key in by_key}
        sentences = self.find_sentences_by_text(lines)
        return documents | {line: sentence.document for line, sentence in sentences.items()}

    def find_sentences_by_text(self, lines: Sequence[SearchLine]) -> dict[SearchLine, Sentence]:
        """Return the stored sentences of the `lines` in shards without document boundaries."""
        lines_by_shard: dict[TextShard, list[SearchLine]] = defaultdict(list)
        for line in lines:
            shard = line.match.shard
            if not shard.documents and self.shard_rows[shard].import_kind != "background":
                lines_by_shard[shard].append(line)
        sentences: dict[SearchLine, Sentence] = {}
        for shard, shard_lines in lines_by_shard.items():
            stored = Sentence.objects.filter(
                document__source_import=self.shard_rows[shard].import_id
            ).select_related("document")
            for chunk in iter_chunks(shard_lines):
                texts = {line: shard.get_sentence_text(line.sentence_indices[0]) for line in chunk}
                by_text = {
                    row.text: row for row in stored.filter(text__in=texts.values()).reverse()
                }
                sentences |= {
                    line: by_text[text] for line, text in texts.items() if text in by_text
                }
        return sentences
