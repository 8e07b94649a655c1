"""Build small corpora with documents, and search them."""

from uuid import uuid4

from annotation.stats.corpus import Corpus
from annotation.stats.search.engine import CorpusSearch
from annotation.stats.search.lines import SearchLine
from annotation.stats.search.request import SearchRequest, is_cql
from annotation.stats.search.scope import SearchScope
from annotation.stats.shard import write_columns
from annotation.stats.shard_content import DocumentColumns
from annotation.text.columns import TokenColumns
from annotation.text.model import Sentence, Tokens


def build_sentence(tokens, separator=" "):
    """Return the sentence of `tokens`, each a (form, lemma, tag) triple."""
    result, text = Tokens(), ""
    for form, lemma, tag in tokens:
        result.add_token(len(text), len(text) + len(form), lemma, tag)
        text += form + separator
    return Sentence(text, result)


def write_documents(directory, documents, metadata=None):
    """Write `documents`, each a list of sentences, as a shard, and return its directory."""
    columns = DocumentColumns.from_documents(
        [uuid4().hex[:24] for _ in documents],
        metadata or [{} for _ in documents],
        list(map(len, documents)),
    )
    sentences = [sentence for document in documents for sentence in document]
    write_columns(path := directory / uuid4().hex, TokenColumns.from_sentences(sentences), columns)
    return path


def start_search(scope, query, **options):
    """Return the search for `query`, plain or CQL. `scope` may be a corpus."""
    scope = SearchScope(scope) if isinstance(scope, Corpus) else scope
    request = SearchRequest(**{"cql" if is_cql(query) else "text": query}, **options)
    return CorpusSearch(scope, request)


def find_lines(scope, query, offset=0, limit=10_000, **options):
    search = start_search(scope, query, **options)
    return [SearchLine(search.scope, match) for match in search.find_matches(offset, limit)[1]]


def find_targets(scope, query, **options):
    return [line.concordance_line.target for line in find_lines(scope, query, **options)]
