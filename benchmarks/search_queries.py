"""The queries of search.py, each with its SQL, and the DuckDB tables that the SQL reads.

The token table holds integer ids and a lexicon table their strings, which DuckDB scans faster than
strings. Text that may cross tokens is searched in a table of sentences. Each statement returns the
count and the first 50 positions in one pass, and no context.
"""

from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import in_process  # noqa: F401 - puts the checkout on `sys.path`
import numpy as np

from annotation.stats.corpus import Corpus
from annotation.stats.search.documents import get_document_edges
from annotation.stats.search.lexicon import get_lexicon
from annotation.text.tags import TAG_CODES

_RESULT = "count(*), min(a.position, 50)"


class BenchmarkQuery(NamedTuple):
    kind: str
    query: str
    sql: str


def create_tables(corpus: Corpus, path: Path) -> None:
    """Write the tokens, the sentences and the lexicon of `corpus` as a DuckDB database."""
    lexicon, base = get_lexicon(corpus), 0
    with duckdb.connect(path) as database:
        database.execute(
            """CREATE TABLE tokens (position INTEGER, form INTEGER, lemma INTEGER, pos UTINYINT);
            CREATE TABLE sentences (position INTEGER, text VARCHAR);
            CREATE TABLE lexicon (id INTEGER, text VARCHAR)"""
        )

        def append_rows(table: str, *columns: Any) -> None:
            arrays = (np.array(c, object) if isinstance(c, list) else c for c in columns)
            database.register("part", dict(zip("abcd", arrays, strict=False)))
            database.execute(f"INSERT INTO {table} FROM part")

        append_rows("lexicon", np.arange(len(lexicon.strings)), lexicon.strings)
        for shard in corpus.texts:
            # Positions skip between documents, so that no join needs to compare documents.
            sizes = np.diff(get_document_edges(shard))
            positions = (
                base + np.arange(len(shard.lemmas)) + np.repeat(8 * np.arange(len(sizes)), sizes)
            )
            columns = (lexicon.columns[name][shard] for name in ("word", "lemma"))
            append_rows("tokens", positions, *(c.string_ids[c.ids] for c in columns), shard.tags)
            texts = list(map(shard.get_sentence_text, range(len(shard.token_edges) - 1)))
            append_rows("sentences", positions[shard.token_edges[:-1]], texts)
            base = int(positions[-1]) + 8


def list_queries(corpus: Corpus) -> list[BenchmarkQuery]:
    def match_lemma(lemma: str) -> str:
        return f"lemma = {corpus.vocabulary[lemma]}"

    def match_tag(tag: str) -> str:
        return f"pos = {TAG_CODES[tag]}"

    def match_form(pattern: str) -> str:
        return f"form IN (SELECT id FROM lexicon WHERE text LIKE '{pattern}')"

    def select_sequence(first: str, *others: str) -> str:
        joins = "".join(
            f" SEMI JOIN (SELECT position - {offset} AS position FROM tokens WHERE {condition})"
            " USING (position)"
            for offset, condition in enumerate(others, 1)
        )
        return f"SELECT {_RESULT} FROM (SELECT position FROM tokens WHERE {first}) a{joins}"

    def select_gap(first: str, last: str) -> str:
        """Up to three tokens between: the shortest match of each start, and no nested match."""
        return f"""SELECT {_RESULT} FROM (
            SELECT min(position) AS position FROM (
                SELECT l.position, min(r.position) AS last
                FROM (SELECT position, position + range AS next FROM tokens, range(1, 5)
                    WHERE {first}) l
                JOIN (SELECT position FROM tokens WHERE {last}) r ON r.position = l.next
                GROUP BY l.position)
            GROUP BY last) a"""

    def select_text(text: str) -> str:
        count = f"(strlen(text) - strlen(replace(text, '{text}', ''))) // {len(text.encode())}"
        return (
            f"SELECT sum({count}), min(position, 50) FROM sentences WHERE contains(text, '{text}')"
        )

    noun, adjective, verb = map(match_tag, ("NOUN", "ADJ", "VERB"))
    of, hit = match_lemma("的"), match_lemma("打")
    rows = [
        *(
            ("word", f'[lemma="{w}"]', select_sequence(match_lemma(w)))
            for w in ("的", "中国", "脉搏")
        ),
        *(("word", text, select_text(text)) for text in ("的", "把握")),
        *(("phrase", text, select_text(text)) for text in ("经济发展", "打电话", "的一个")),
        ("phrase", '"我们" "的"', select_sequence(match_lemma("我们"), of)),
        ("sequence", '[lemma="的"] [pos="NOUN"]', select_sequence(of, noun)),
        ("sequence", '[pos="ADJ"] [lemma="问题"]', select_sequence(adjective, match_lemma("问题"))),
        ("sequence", '[lemma="打"] []{0,3} [pos="NOUN"]', select_gap(hit, noun)),
        (
            "sequence",
            '[pos="ADV"] [lemma="把握"] [pos="NOUN"]',
            select_sequence(match_tag("ADV"), match_lemma("把握"), noun),
        ),
        ("substring", "济发", select_text("济发")),
        ("substring", "电", select_text("电")),
        ("wildcard", "打*", select_sequence(match_form("打%"))),
        ("wildcard", "*化", select_sequence(match_form("%化"))),
        ("tags", '[pos="VERB"]', select_sequence(verb)),
        ("tags", '[pos="ADJ"] [pos="NOUN"]', select_sequence(adjective, noun)),
        ("tags", '[pos="ADJ"] []{0,3} [pos="NOUN"]', select_gap(adjective, noun)),
    ]
    return [BenchmarkQuery(*row) for row in rows]
