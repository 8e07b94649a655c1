"""Transfer a parse to another segmentation of the same sentence."""

from dataclasses import replace

from annotation.text.model import Tokens
from annotation.text.optional_columns import HEAD, RELATION

_HEAD_INITIAL_TAGS = frozenset({"VERB", "ADP"})
_PART_RELATION = "compound"


def align_parse(parsed: Tokens, tokens: Tokens, keep_tags: bool = False) -> Tokens:
    """Return a copy of `tokens` with the heads, relations and tags of `parsed`.

    A token that joins several parsed ones takes the role of the one nearest to the root. Of several
    tokens inside a parsed one, a verb's first or another word's last takes its role. With
    `keep_tags`, only the tag X is replaced.
    """
    heads, relations = parsed.get_column(HEAD), parsed.get_column(RELATION)
    if (parsed.starts, parsed.ends) == (tokens.starts, tokens.ends):
        tags = parsed.tags
    else:
        tags, heads, relations = _project_parse(parsed, tokens)
    pairs = zip(tokens.tags, tags, strict=True)
    tags = [old if new == "X" or (keep_tags and old != "X") else new for old, new in pairs]
    columns = {HEAD: heads, RELATION: relations} if HEAD in parsed.optional_columns else {}
    return replace(tokens, tags=tags, optional_columns=tokens.optional_columns | columns)


def _project_parse(parsed: Tokens, tokens: Tokens) -> tuple[list[str], list[int], list[str]]:
    parsed_heads, parsed_relations = parsed.get_column(HEAD), parsed.get_column(RELATION)
    token_count = len(tokens)
    tags, heads, relations = ["X"] * token_count, [0] * token_count, ["root"] * token_count
    is_attached = [False] * token_count
    successors: dict[int, int] = {}
    # Visiting heads before their dependents attaches each token to an attached one: no cycles.
    for parsed_index in _sort_by_depth(parsed_heads):
        head = parsed_heads[parsed_index]
        head_index = successors.get(parsed_index + head) if head else None
        span = tokens.find_overlapping(parsed.starts[parsed_index], parsed.ends[parsed_index])
        if not span:
            continue
        index = span[0] if parsed.tags[parsed_index] in _HEAD_INITIAL_TAGS else span[-1]
        successors[parsed_index] = index
        if not is_attached[index]:
            is_attached[index], tags[index] = True, parsed.tags[parsed_index]
            if head_index is not None:
                heads[index], relations[index] = head_index - index, parsed_relations[parsed_index]
    for parsed_index, index in successors.items():
        for part in tokens.find_overlapping(parsed.starts[parsed_index], parsed.ends[parsed_index]):
            if not is_attached[part]:
                is_attached[part], heads[part], relations[part] = True, index - part, _PART_RELATION
    return tags, heads, relations


def _sort_by_depth(heads: list[int | None]) -> list[int]:
    """Return the token indices of the tree `heads` in breadth-first order."""
    dependents: list[list[int]] = [[] for _ in heads]
    order: list[int] = []
    for index, head in enumerate(heads):
        (dependents[index + head] if head else order).append(index)
    for index in order:
        order += dependents[index]
    return order
