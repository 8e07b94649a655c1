"""Model fields for sets of senses and for translatable messages."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.db import models

from annotation.core.i18n import Message, deserialise_messages, serialise_messages

SenseIds = tuple[int, ...]
# Marks a serialised message. Stored plain text never starts with it.
_MESSAGE_PREFIX = "\x1e"

if TYPE_CHECKING:
    _SenseSetFieldBase = models.Field[Iterable[int], SenseIds]
    _TextFieldBase = models.TextField[str, str]
else:
    _SenseSetFieldBase = _TextFieldBase = models.TextField


def pack_senses(ids: Iterable[int]) -> str:
    """Serialise `ids` canonically, as in "|12|15|", so that SQL can compare and group answers."""
    return "".join(f"|{sense_id}" for sense_id in sorted(set(ids))) + "|"


def unpack_senses(packed: str) -> SenseIds:
    """Parse the output of `pack_senses`."""
    return tuple(int(part) for part in packed.split("|") if part)


class SenseSetField(_SenseSetFieldBase):
    """A set of sense ids in one column, so that a label is one row. Senses are never deleted.

    `senses__contains=pack_senses([id])` selects the answers that include a sense.
    """

    def from_db_value(self, value: str | None, *_: object) -> SenseIds | None:
        return None if value is None else unpack_senses(value)

    def to_python(self, value: Any) -> Any:
        return unpack_senses(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else pack_senses(value)

    def value_to_string(self, obj: models.Model) -> str:
        return pack_senses(self.value_from_object(obj))


class TranslatableJSONField(models.JSONField):
    """A JSON value whose embedded messages are translated into the reader's language on display."""

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return deserialise_messages(super().from_db_value(value, expression, connection))

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(serialise_messages(value))


class OrderedJSONField(TranslatableJSONField):
    """A `TranslatableJSONField` stored as text, because PostgreSQL's jsonb reorders keys.

    SQL cannot compare its values.
    """

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        return json.dumps(value if prepared else self.get_prep_value(value), ensure_ascii=False)


def pack_message(text: str) -> str:
    """Serialise `text`, a plain string or a `Message`, for a `TranslatableTextField`."""
    if not isinstance(text, Message):
        return text.lstrip(_MESSAGE_PREFIX)
    return _MESSAGE_PREFIX + json.dumps(
        serialise_messages(text), ensure_ascii=False, sort_keys=True
    )


class TranslatableTextField(_TextFieldBase):
    """Plain text or one translatable message, in a text column that SQL can compare."""

    def from_db_value(self, value: str | None, *_: object) -> Any:
        if value and value[0] == _MESSAGE_PREFIX:
            # Rows that are bulk-inserted from an archive are not validated, so the JSON may be
            # invalid.
            with suppress(ValueError):
                if isinstance(message := deserialise_messages(json.loads(value[1:])), Message):
                    return message
        return value

    def get_prep_value(self, value: Any) -> Any:
        return pack_message(value) if isinstance(value, str) else value
