"""The syntax tree of a CQL query."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Comparison:
    """Compares an attribute of a token, or a field of a document, with `value`."""

    name: str
    value: str
    operator: str = "="
    """`=` for a regular expression, `==` for a literal, or one of `<`, `<=`, `>` and `>=`."""
    ignore_case: bool = False


@dataclass(frozen=True, slots=True)
class Not:
    operand: Condition


@dataclass(frozen=True, slots=True)
class And:
    """True if there are no `operands`."""

    operands: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple[Condition, ...]


type Condition = Comparison | Not | And | Or


@dataclass(frozen=True, slots=True)
class Token:
    condition: Condition = And()


@dataclass(frozen=True, slots=True)
class Concatenation:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True, slots=True)
class Alternation:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True, slots=True)
class Repetition:
    body: Pattern
    min_count: int
    max_count: int | None


type Pattern = Token | Concatenation | Alternation | Repetition


@dataclass(frozen=True, slots=True)
class Query:
    pattern: Pattern
    within_sentence: bool = False
    document_condition: Condition = And()
    starts_sentence: bool = False
    ends_sentence: bool = False
    strategy: str = "standard"
    """Which matches of a repetition count: `standard`, `longest` or `traditional`."""


def iter_comparisons(node: Pattern | Condition) -> Iterator[Comparison]:
    """Yield every comparison under `node`."""
    match node:
        case Comparison():
            yield node
        case Not(child) | Token(child) | Repetition(child):
            yield from iter_comparisons(child)
        case And(children) | Or(children) | Concatenation(children) | Alternation(children):
            for item in children:
                yield from iter_comparisons(item)
