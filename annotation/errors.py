"""Errors with user-facing messages."""

from collections.abc import Callable

from annotation.core.i18n import make_message as _
from annotation.core.i18n import prefix_message


class Refusal(Exception):
    """A request that cannot be carried out. Pages and commands display the message verbatim."""

    @property
    def message(self) -> str:
        """The translatable message, for storing or forwarding. `str()` would fix its language."""
        text: str = self.args[0]
        return text


def capture_error[T](function: Callable[[T], object], argument: T) -> Refusal | None:
    """Call `function(argument)` and return the `Refusal` that it raises, or None."""
    try:
        function(argument)
    except Refusal as refusal:
        return refusal
    return None


def make_file_error(file_name: str, line_number: int | None, cause: str) -> Refusal:
    """Build a `Refusal` that prefixes `cause` with `file_name` and, if set, `line_number`."""
    if line_number:
        return Refusal(
            _("{name}, line {line}: {cause}", name=file_name, line=line_number, cause=cause)
        )
    return Refusal(prefix_message(file_name, cause))
