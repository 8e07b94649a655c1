"""Select the items of a prediction's evidence that have the shape of a dedicated display."""

from collections.abc import Container
from contextlib import suppress
from functools import cache
from typing import Any, NotRequired, TypedDict

import orjson


class _Neighbour(TypedDict):
    position: int
    start: int
    end: int
    similarity: float


class _Example(TypedDict):
    left: str
    target: str
    right: str
    similarity: NotRequired[float | None]


class _Graph(TypedDict):
    senses: list[str]
    words: list[str]
    ranks: list[float]
    links: list[tuple[int, int, float]]
    all_links: int


class _Entry(TypedDict):
    collocate: str
    side: str
    pattern: NotRequired[str]


_SHAPES: dict[str, Any] = {
    "context": dict[str, int],
    "neighbours": list[_Neighbour],
    "graph": _Graph,
    "entry": _Entry,
    "features": list[tuple[str, float]],
    "examples": list[_Example],
    "overlap": dict[str, list[str]],
}


def select_structured_evidence(evidence: dict[str, Any], scores: Container[str]) -> dict[str, Any]:
    """Return the well-formed items of `evidence`. `scores` holds the ids of the scored senses."""
    selected = {}
    for key in _SHAPES.keys() & evidence.keys():
        with suppress(ValueError):
            _make_adapter(key).validate_json(orjson.dumps(evidence[key]), strict=True)
            selected[key] = evidence[key]
    if "graph" in selected and not _is_complete_graph(selected, scores):
        del selected["graph"]
    return selected


@cache
def _make_adapter(key: str) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(_SHAPES[key])


def _is_complete_graph(evidence: dict[str, Any], scores: Container[str]) -> bool:
    graph = evidence["graph"]
    vertices = range(len(graph["senses"]) + len(graph["words"]))
    return (
        len(graph["words"]) == len(graph["ranks"])
        and all(sense in scores for sense in graph["senses"])
        and all(word in evidence.get("context", ()) for word in graph["words"])
        and all(first in vertices and second in vertices for first, second, _ in graph["links"])
    )
