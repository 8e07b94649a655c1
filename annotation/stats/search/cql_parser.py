"""Parse CQL, the query language of CWB and Sketch Engine."""

import re
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.search import syntax
from annotation.stats.search.regular_expressions import ExpressionError, compile_expression
from annotation.text.metadata import normalise_field_name

if TYPE_CHECKING:
    import lark

ATTRIBUTES = ("word", "lemma", "pos", "tag", "sense", "lc", "lemma_lc")
MAX_REPETITION_COUNT = 100
_MAX_NESTING_DEPTH = 30
_STRATEGIES = ("standard", "longest", "traditional")
_CASE_FOLDED_ATTRIBUTES = {"lc": "word", "lemma_lc": "lemma"}

_GRAMMAR = r"""
query: [STRATEGY] [SENTENCE_START] alternation [SENTENCE_END] scope* ";"?
?alternation: concatenation ("|" concatenation)*
?concatenation: repetition+
?repetition: item QUANTIFIER?
?item: "[" [disjunction] "]" -> token
    | STRING [FLAGS] -> word
    | "(" alternation ")"
scope: "within" NAME
    | "within" "<" NAME disjunction* "/"? ">"
?disjunction: conjunction ("|" conjunction)*
?conjunction: operand ("&" operand)*
?operand: NAME OPERATOR STRING [FLAGS] -> comparison
    | "!" operand -> negation
    | "(" disjunction ")"

STRATEGY.2: /\(\?[a-z]+\)/
SENTENCE_START: "<s>"
SENTENCE_END: "</s>"
QUANTIFIER: /[?*+]|\{\s*([0-9]+\s*(,\s*[0-9]*)?|,\s*[0-9]+)\s*\}/
OPERATOR: /!?==?|[<>]=?/
STRING: /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|[“”][^“”]*[“”]/
FLAGS: /%[a-z]+/
NAME: /[^\W\d]\w*/
%ignore /\s+/
"""
_TERMINAL_NAMES = {
    "NAME": _("a name"),
    "STRING": _("a value in quotes"),
    "OPERATOR": "=",
    "QUANTIFIER": _("a repetition such as * or ?"),
    "$END": _("the end of the query"),
}
_UNLISTED_TERMINALS = {"STRATEGY", "FLAGS", "SEMICOLON", "SENTENCE_START", "SENTENCE_END"}


class QuerySyntaxError(Refusal):
    """A malformed query. `offset` is the 0-based index of the offending character."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(
            _("Query error at position {position}: {cause}", position=offset + 1, cause=cause)
        )
        self.offset = offset


@cache
def _get_parser() -> lark.Lark:
    import lark

    return lark.Lark(_GRAMMAR, start="query", parser="lalr")


def parse_cql(text: str) -> syntax.Query:
    """Return the syntax tree of the query `text`, or raise `QuerySyntaxError`."""
    from lark.exceptions import UnexpectedCharacters, UnexpectedToken

    try:
        tree = _get_parser().parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        is_at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        offset = len(text.rstrip()) if is_at_end else error.pos_in_stream or 0
        parser: Any = error.interactive_parser
        cause = _describe_error(text[offset:].rstrip(), parser.accepts())
        raise QuerySyntaxError(offset, cause) from None
    strategy, sentence_start, pattern, sentence_end, *scopes = children = list[Any](tree.children)
    _check_depth(children)
    if strategy and strategy[2:-1] not in _STRATEGIES:
        raise QuerySyntaxError(
            strategy.start_pos,
            _("The matching strategy is one of: {names}.", names=format_list(_STRATEGIES)),
        )
    query = syntax.Query(
        _build_pattern(pattern),
        starts_sentence=bool(sentence_start),
        ends_sentence=bool(sentence_end),
        strategy=strategy[2:-1] if strategy else "standard",
    )
    for scope in scopes:
        query = _apply_scope(query, *scope.children)
    return query


def _describe_error(remainder: str, terminals: set[str]) -> str:
    if "STRING" in terminals and remainder.startswith(tuple("\"'“”")):
        return _("This quotation mark is not closed.")
    expected = format_list(
        _TERMINAL_NAMES.get(name) or _get_parser().get_terminal(name).pattern.value
        for name in sorted(terminals - _UNLISTED_TERMINALS)
    )
    if not remainder:
        return _("The query ends too early. Expected: {expected}", expected=expected)
    return _(
        'Unexpected "{text}". Expected: {expected}',
        text=re.split(r"(?<=.)(?:\b|\s)", remainder)[0][:20],
        expected=expected,
    )


def _check_depth(nodes: list[Any]) -> None:
    for __ in range(_MAX_NESTING_DEPTH):
        nodes = [child for node in nodes for child in getattr(node, "children", ())]
    if nodes:
        raise Refusal(_("A query has at most {limit} levels of nesting.", limit=_MAX_NESTING_DEPTH))


def _apply_scope(query: syntax.Query, name: lark.Token, *conditions: Any) -> syntax.Query:
    if name == "s" and not conditions:
        return replace(query, within_sentence=True)
    if name not in ("doc", "text"):
        raise QuerySyntaxError(
            name.start_pos or 0, _('"within" takes <s/>, or <doc/> with conditions on its fields.')
        )
    operands = (_build_condition(node, is_document=True) for node in conditions)
    return replace(query, document_condition=syntax.And((query.document_condition, *operands)))


def _build_pattern(node: Any) -> syntax.Pattern:
    match node.data, node.children:
        case "token", [condition]:
            return syntax.Token(_build_condition(condition) if condition else syntax.And())
        case "word", [string, flags]:
            return syntax.Token(_build_comparison("word", "=", string, flags))
        case "repetition", [body, quantifier]:
            return syntax.Repetition(_build_pattern(body), *_parse_quantifier(quantifier))
    parts = tuple(map(_build_pattern, node.children))
    return syntax.Alternation(parts) if node.data == "alternation" else syntax.Concatenation(parts)


def _parse_quantifier(quantifier: Any) -> tuple[int, int | None]:
    bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(quantifier) or quantifier[1:-1]
    low, comma, high = (part.strip() for part in bounds.partition(","))
    min_count = int(low or 0)
    max_count = int(high) if high else None if comma else min_count
    if max(min_count, max_count or 0) > MAX_REPETITION_COUNT:
        cause = _("A repetition count is at most {limit}.", limit=MAX_REPETITION_COUNT)
        raise QuerySyntaxError(quantifier.start_pos, cause)
    if max_count is not None and max_count < min_count:
        cause = _("The minimum of this repetition is above its maximum.")
        raise QuerySyntaxError(quantifier.start_pos, cause)
    return min_count, max_count


def _build_condition(node: Any, is_document: bool = False) -> syntax.Condition:
    if node.data != "comparison":
        operands = tuple(_build_condition(child, is_document) for child in node.children)
        if node.data == "negation":
            return syntax.Not(operands[0])
        return syntax.And(operands) if node.data == "conjunction" else syntax.Or(operands)
    name, operator, string, flags = node.children
    if not is_document and name not in ATTRIBUTES:
        cause = _(
            'There is no attribute "{name}". The attributes are: {names}.',
            name=str(name),
            names=format_list(ATTRIBUTES),
        )
        raise QuerySyntaxError(name.start_pos, cause)
    if not is_document and operator[0] in "<>":
        cause = _("Only the fields of documents can be compared as greater or less.")
        raise QuerySyntaxError(operator.start_pos, cause)
    comparison = _build_comparison(
        normalise_field_name(name), operator.removeprefix("!"), string, flags
    )
    if not is_document and (attribute := _CASE_FOLDED_ATTRIBUTES.get(name)):
        comparison = replace(comparison, name=attribute, ignore_case=True)
    return syntax.Not(comparison) if operator.startswith("!") else comparison


def _build_comparison(name: str, operator: str, string: Any, flags: Any) -> syntax.Comparison:
    letters = set(flags[1:] if flags else "")
    if letters - {"c", "l"}:
        cause = _("The flags are %c, which ignores case, and %l, which matches literally.")
        raise QuerySyntaxError(flags.start_pos, cause)
    value = string[1:-1]
    if operator == "=" and "l" not in letters:
        try:
            compile_expression(value)
        except ExpressionError as error:
            raise QuerySyntaxError(string.start_pos + 1 + error.offset, error.message) from None
        return syntax.Comparison(name, value, "=", "c" in letters)
    literal = re.sub(r"""\\(["'\\])""", r"\1", value)
    return syntax.Comparison(name, literal, "==" if operator == "=" else operator, "c" in letters)
