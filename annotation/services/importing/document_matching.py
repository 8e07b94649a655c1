"""Match each imported passage to a new or stored document."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from annotation.core.hashing import compute_digest
from annotation.formats.source import Source
from annotation.models import Document, Project, Sentence
from annotation.services.importing.realignment import realign_targets
from annotation.text.passage import Passage, Target

SourcedPassage = tuple[Source, Passage]


@dataclass(slots=True, eq=False)
class MatchedDocument:
    """A document of this import, either new or already stored."""

    passage: Passage
    sources: list[Source]
    """The source file of each of `passage.targets`."""

    def add_targets(self, source: Source, targets: list[Target], offset: int = 0) -> None:
        """Append `targets` from `source`, with their spans moved by `offset`."""
        if offset:
            targets = [
                replace(target, start=target.start + offset, end=target.end + offset)
                for target in targets
            ]
        self.passage.targets += targets
        self.sources += [source] * len(targets)


def is_snippet(passage: Passage) -> bool:
    """Return whether `passage` is an excerpt that names no document."""
    return passage.is_excerpt and not passage.id


def match_snippets(snippets: Iterable[SourcedPassage]) -> dict[str, MatchedDocument]:
    """Return a document for each distinct passage in `snippets`, keyed by document key."""
    documents: dict[str, MatchedDocument] = {}
    for source, passage in snippets:
        first_target = passage.targets[0]
        key = compute_digest(first_target.id, passage.text, first_target.start, first_target.end)
        if key in documents:
            documents[key].add_targets(source, passage.targets)
        else:
            documents[key] = MatchedDocument(passage, [source] * len(passage.targets))
    return documents


def match_articles(project: Project, passages: list[SourcedPassage]) -> dict[str, MatchedDocument]:
    """Return the articles that `passages` are or belong to, keyed by document key.

    All of the import's passages that share an id must be passed in the same call.
    """
    documents: dict[str, MatchedDocument] = {}
    excerpts: dict[tuple[Source, str], list[Passage]] = defaultdict(list)
    repeat_counts: Counter[tuple[Source, str]] = Counter()
    articles = _load_article_texts(
        project, {passage.id for _, passage in passages if passage.targets} - {""}
    )
    for source, passage in passages:
        if passage.is_excerpt:
            excerpts[source, passage.id].append(passage)
        else:
            # Text repeated within a file counts each time, but importing the file again adds
            # nothing.
            content_hash = compute_digest(passage.id, passage.text)
            repeat_counts[source, content_hash] += 1
            key = compute_digest(content_hash, repeat_counts[source, content_hash])
            if passage.targets and key not in articles[passage.id]:
                key, passage = _match_reformatted(passage, articles[passage.id]) or (key, passage)
            _get_or_add_article(documents, key, passage).add_targets(source, passage.targets)
    for (source, source_id), group in excerpts.items():
        _match_excerpts(documents, source, group, articles[source_id])
    return documents


def _match_reformatted(passage: Passage, articles: dict[str, str]) -> tuple[str, Passage] | None:
    """Return the key and text of the first of `articles` that is `passage` with other spacing.

    WebAnno TSV and all-words XML do not keep all white space.
    """
    for key, text in articles.items():
        if text != passage.text and (targets := realign_targets(passage, text)) is not None:
            return key, Passage(text, passage.id, targets=targets)
    return None


def _get_or_add_article(
    documents: dict[str, MatchedDocument], key: str, passage: Passage
) -> MatchedDocument:
    if key not in documents:
        documents[key] = MatchedDocument(replace(passage, targets=[]), [])
    return documents[key]


def _load_article_texts(project: Project, source_ids: set[str]) -> dict[str, dict[str, str]]:
    """Return the texts of the stored articles in `source_ids`, by source id and document key."""
    sentence_texts: dict[tuple[str, str], list[str]] = defaultdict(list)
    if project.pk and source_ids:
        documents = project.documents.filter(kind=Document.Kind.ARTICLE, source_id__in=source_ids)
        sentences = Sentence.objects.filter(document__in=documents)
        for source_id, key, text in sentences.values_list(
            "document__source_id", "document__key", "text"
        ):
            sentence_texts[source_id, key].append(text)
    articles: dict[str, dict[str, str]] = defaultdict(dict)
    for (source_id, key), texts in sentence_texts.items():
        articles[source_id][key] = "".join(texts)
    return articles


def _match_excerpts(
    documents: dict[str, MatchedDocument],
    source: Source,
    excerpts: list[Passage],
    articles: dict[str, str],
) -> None:
    """Add each of `excerpts` to the first of `articles` that contains its text.

    The unmatched excerpts are joined into a new article.
    """
    source_id = excerpts[0].id
    unmatched_excerpts: dict[str, list[Passage]] = defaultdict(list)
    line_offsets = {key: _index_line_offsets(text) for key, text in articles.items()}
    for excerpt in excerpts:
        for key, text in articles.items():
            # Prefer a match of a whole line to a substring of a longer sentence.
            offset = line_offsets[key].get(excerpt.text, -1)
            if offset >= 0 or (offset := text.find(excerpt.text)) >= 0:
                _get_or_add_article(documents, key, Passage(text, source_id)).add_targets(
                    source, excerpt.targets, offset
                )
                break
        else:
            unmatched_excerpts[excerpt.text].append(excerpt)
    if not unmatched_excerpts:
        return
    text = "\n".join(unmatched_excerpts)
    key = compute_digest(compute_digest(source_id, text), 1)
    articles[key] = text
    article, offset = _get_or_add_article(documents, key, Passage(text, source_id)), 0
    for excerpt_text, equal_excerpts in unmatched_excerpts.items():
        for excerpt in equal_excerpts:
            article.add_targets(source, excerpt.targets, offset)
        offset += len(excerpt_text) + 1


def _index_line_offsets(text: str) -> dict[str, int]:
    offsets: dict[str, int] = {}
    offset = 0
    for line in text.split("\n"):
        offsets.setdefault(line, offset)
        offset += len(line) + 1
    return offsets
