"""Lazily translated messages that do not depend on Django.

`make_message` and `make_plural_message` return a `Message`: a string that is English when it is
compared, hashed, joined or serialised as JSON, and is translated when `str()`, an f-string or a
template renders it. A message can therefore be a module constant, be sent to another process, or be
stored and rendered later.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from gettext import NullTranslations
from numbers import Integral, Real
from typing import Any, Self

get_translations: Callable[[], NullTranslations | None] = lambda: None  # noqa: E731
"""Returns the active translations, or None for English. `wsdsite` replaces it at startup."""


class Message(str):
    """An English string that keeps its `source` template and `values` for later translation."""

    source: str
    values: dict[str, Any]

    def __new__(cls, text: str, source: str = "", values: dict[str, Any] | None = None) -> Self:
        message = super().__new__(cls, text)
        message.source, message.values = source or text, values or {}
        return message

    def __str__(self) -> str:
        if translations := get_translations():
            # A message stored by another version may have no translation, or different
            # placeholders.
            with suppress(KeyError, TypeError, ValueError):
                template = translations.ngettext(self.source, self.source, self.values.get("n", 1))
                if template is self.source:
                    template = translations.gettext(self.source)
                if template is not self.source:
                    return _format_template(template, self.values, str)
        return to_english(self)


def make_message(source: str, /, **values: object) -> str:
    """Mark a whole sentence or label for translation: `_("No sense {key}.", key=key)`.

    Each of `values` is a string, a number, a message, an exception, or a sequence, which is joined
    with commas.
    """
    normalised_values = {name: _normalise_value(value) for name, value in values.items()}
    return Message(
        _format_template(source, normalised_values, to_english), source, normalised_values
    )


def make_plural_message(singular: str, plural: str, n: int, /, **values: object) -> str:
    """Mark a message whose form depends on the count `n`.

    Example: `ngettext("{n:,} word was added.", "{n:,} words were added.", len(words))`.
    """
    normalised_values = {
        name: _normalise_value(value) for name, value in {**values, "n": n}.items()
    }
    return Message(
        _format_template(singular if n == 1 else plural, normalised_values, to_english),
        singular,
        normalised_values,
    )


def to_english(text: str) -> str:
    """Return `text` as a plain, untranslated string."""
    return str.__str__(text)


def prefix_message(name: str, message: str) -> str:
    """Return the message "`name`: `message`"."""
    return make_message("{name}: {remark}", name=name, remark=message)


def format_list(items: Iterable[str]) -> str:
    """Join `items` with the comma of the active language."""
    return make_message("{items}", items=list(items))


def format_truncated_list(items: Sequence[str], limit: int = 5) -> str:
    """List the first `limit` of `items`, followed by the count of the remainder."""
    if len(items) <= limit:
        return format_list(items)
    return make_message("{items} and {n:,} more", items=list(items[:limit]), n=len(items) - limit)


def join_sentences(*parts: str) -> str:
    """Join the non-empty `parts`: with a space in English, and none in Chinese or Japanese."""
    non_empty_parts = [part for part in parts if part] or [""]
    return reduce(
        lambda first, second: make_message("{first} {second}", first=first, second=second),
        non_empty_parts,
    )


def join_lines(parts: Iterable[str]) -> str:
    """Join `parts` with newlines, keeping them translatable."""
    return reduce(
        lambda first, second: make_message("{first}\n{second}", first=first, second=second), parts
    )


def serialise_messages(value: Any) -> Any:
    """Convert `value` to JSON data from which `deserialise_messages` restores its messages."""
    if isinstance(value, Message):
        return {
            "$say": value.source,
            "english": to_english(value),
            "values": serialise_messages(value.values),
        }
    if isinstance(value, dict):
        return {key: serialise_messages(item) for key, item in value.items()}
    return (
        [serialise_messages(item) for item in value] if isinstance(value, list | tuple) else value
    )


def deserialise_messages(data: Any) -> Any:
    """Restore the messages in `data`, a result of `serialise_messages`."""
    match data:
        case {"$say": str(source), "english": str(text), "values": dict(values)}:
            return Message(
                text, source, {name: deserialise_messages(item) for name, item in values.items()}
            )
        case dict():
            return {key: deserialise_messages(item) for key, item in data.items()}
        case list():
            return [deserialise_messages(item) for item in data]
    return data


def _normalise_value(value: object) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    # A named tuple, such as a `Word`, is formatted as one value.
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return [_normalise_value(item) for item in value]
    if isinstance(value, Exception) and value.args and isinstance(value.args[0], Message):
        return value.args[0]
    return str(value)


def _format_template(
    template: str, values: dict[str, Any], render_message: Callable[[str], str]
) -> str:
    def format_value(value: Any) -> Any:
        if isinstance(value, list):
            return render_message(_COMMA).join(str(format_value(item)) for item in value)
        return render_message(value) if isinstance(value, Message) else value

    if not values:
        return template
    return template.format_map({name: format_value(value) for name, value in values.items()})


_COMMA = make_message(", ")
