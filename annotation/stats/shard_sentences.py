"""Read the sentences of a text shard back as objects."""

from annotation.stats.shard import TextShard
from annotation.text.model import Sentence, Tokens
from annotation.text.optional_columns import drop_empty_columns
from annotation.text.origin import Origin
from annotation.text.tags import TAGS


class ShardReader:
    """Decodes the sentences of `shard` by index."""

    def __init__(self, shard: TextShard) -> None:
        self._shard = shard
        self._vocabulary = shard.read_vocabulary()

    def read_text(self, index: int) -> str:
        shard = self._shard
        return shard.text[shard.text_edges[index] : shard.text_edges[index + 1]].tobytes().decode()

    def read_sentence(self, index: int) -> Sentence:
        shard = self._shard
        span = slice(shard.token_edges[index], shard.token_edges[index + 1])
        columns = {
            name: [column.values[value_id] for value_id in column.ids[span].tolist()]
            for name, column in shard.optional_columns.items()
        }
        tokens = Tokens(
            shard.starts[span].tolist(),
            shard.ends[span].tolist(),
            [self._vocabulary[lemma] for lemma in shard.lemmas[span].tolist()],
            [TAGS[tag] for tag in shard.tags[span].tolist()],
            drop_empty_columns(columns),
            Origin(shard.origins[index]),
        )
        return Sentence(self.read_text(index), tokens)
