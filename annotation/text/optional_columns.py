"""Named, optional token attributes, and how they change when tokens are sliced or replaced.

A column has one value per token, with None for an unknown value. A column with no known value is
omitted. Only `HEAD` and `RELATION` have rules of their own, so a new name needs no code here.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annotation.text.model import Tokens

HEAD = "head"
"""The index of the token's syntactic head minus its own index, or 0 for a root.

Relative values stay valid when sentences are concatenated.
"""
RELATION = "relation"
"""The token's dependency relation to its head."""
NORM = "norm"
"""The token's normalised form."""
XPOS = "xpos"
"""The token's tag in the tag set of the corpus that supplied it."""
LEXEME = "lexeme"
"""The word that a kana spelling denotes in its context, unless `Analyser.get_lexeme` gives it."""

OptionalColumns = dict[str, list[Any]]
"""Columns by name. A value is a string, an integer or None."""

type Replacement = tuple[range, Tokens]
"""The indices of consecutive tokens, and the tokens that replace them."""


def drop_empty_columns(columns: OptionalColumns) -> OptionalColumns:
    """Return the `columns` that have a known value, sorted by name."""
    return {
        name: values for name, values in sorted(columns.items()) if values.count(None) < len(values)
    }


def concatenate_columns(parts: Sequence[Tokens]) -> OptionalColumns:
    """Join the columns of `parts`, with None for the tokens of a part that lacks a column."""
    return drop_empty_columns(
        {
            name: [value for part in parts for value in part.get_column(name)]
            for name in {name for part in parts for name in part.optional_columns}
        }
    )


def slice_columns(columns: OptionalColumns, first: int, stop: int) -> OptionalColumns:
    """Slice `columns` from `first` up to `stop`. A head outside of the slice becomes None."""
    sliced = {name: values[first:stop] for name, values in columns.items()}
    if heads := sliced.get(HEAD):
        sliced[HEAD] = [
            head if head is not None and 0 <= index + head < len(heads) else None
            for index, head in enumerate(heads)
        ]
    return drop_empty_columns(sliced)


def replace_columns(tokens: Tokens, replacements: Sequence[Replacement]) -> OptionalColumns:
    """Return the columns of `tokens` after `replacements`. See `Tokens.replace_tokens`."""
    names = set(tokens.optional_columns).union(*(new.optional_columns for _, new in replacements))
    if not names:
        return {}
    columns = {
        name: _replace_values(tokens, replacements, name) for name in names | {HEAD, RELATION}
    }
    _reattach_heads(tokens, replacements, columns)
    return drop_empty_columns(columns)


def _replace_values(tokens: Tokens, replacements: Sequence[Replacement], name: str) -> list[Any]:
    """Splice column `name`. A new token defaults to the value of an old one of equal span."""
    old_values, values, next_index = tokens.get_column(name), [], 0
    for indices, new_tokens in replacements:
        values += old_values[next_index : indices.start]
        defaults = (
            {}
            if name in (HEAD, RELATION)
            else {(tokens.starts[i], tokens.ends[i]): old_values[i] for i in indices}
        )
        spans = zip(new_tokens.starts, new_tokens.ends, strict=True)
        values += [
            defaults.get(span) if value is None else value
            for span, value in zip(spans, new_tokens.get_column(name), strict=True)
        ]
        next_index = indices.stop
    return values + old_values[next_index:]


def _reattach_heads(
    tokens: Tokens, replacements: Sequence[Replacement], columns: OptionalColumns
) -> None:
    """Update the heads and relations in `columns`, which `_replace_values` spliced."""
    old_heads, old_relations = tokens.get_column(HEAD), tokens.get_column(RELATION)
    heads, relations = columns[HEAD], columns[RELATION]
    new_indices: list[int | None] = []  # the successor of each old token
    shadowed_indices: set[int] = set()  # old tokens whose head and relation are discarded
    shift = 0
    for indices, new_tokens in replacements:
        new_indices += range(len(new_indices) + shift, indices.start + shift)
        first = indices.start + shift
        roots = [index for index in range(first, first + len(new_tokens)) if not heads[index]]
        for index in roots:
            heads[index] = relations[index] = None
        new_indices += [roots[0] if roots else None] * len(indices)
        shadowed_indices |= set(indices) - {_find_span_root(indices, old_heads)}
        shift += len(new_tokens) - len(indices)
    new_indices += range(len(new_indices) + shift, len(tokens) + shift)
    for old_index, (new_index, head) in enumerate(zip(new_indices, old_heads, strict=True)):
        if new_index is not None and old_index not in shadowed_indices:
            head_index = None if head is None else new_indices[old_index + head]
            heads[new_index] = None if head_index is None else head_index - new_index
            relations[new_index] = old_relations[old_index]


def _find_span_root(indices: Iterable[int], heads: list[Any]) -> int | None:
    """Return the first of `indices` with the fewest ancestors. Any other could create a cycle."""

    def count_ancestors(index: int) -> int:
        visited = set()
        while heads[index] and index not in visited:
            visited.add(index)
            index += heads[index]
        return len(visited)

    return min(indices, key=count_ancestors, default=None)
