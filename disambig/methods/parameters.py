"""Declarative method parameters, from which forms, command options and validation derive."""

from dataclasses import dataclass

from annotation.core.i18n import format_list
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal

ParameterValue = int | float | str


@dataclass(frozen=True)
class Parameter:
    """A method parameter: a number in a range, one of `choices`, or free text."""

    name: str
    default: ParameterValue | None
    """If None, the method chooses the value, as `help` describes."""
    help: str
    choices: tuple[str, ...] = ()
    number: type[int] | type[float] = int
    """The numeric type, if the parameter has no `choices` and is not text."""
    minimum: float = 0
    maximum: float = 1_000_000
    is_text: bool = False
    """Whether the parameter accepts free text, such as a model name."""

    def parse_value(self, raw_value: object) -> ParameterValue | None:
        """Validate and convert `raw_value`, or raise `Refusal`. None and "" select the default."""
        text = "" if raw_value is None else str(raw_value).strip().lower()
        if not text:
            return self.default
        if self.is_text:
            return str(raw_value).strip()
        if self.choices:
            if text in self.choices:
                return text
            raise Refusal(
                _(
                    '{name} is "{given}". Use one of: {choices}.',
                    name=self.name,
                    given=raw_value,
                    choices=format_list(self.choices),
                )
            )
        try:
            if self.minimum <= (value := self.number(text)) <= self.maximum:
                return value
        except ValueError:
            pass
        message_arguments = {
            "name": self.name,
            "given": raw_value,
            "least": self.minimum,
            "most": self.maximum,
        }
        if self.number is int:
            raise Refusal(
                _(
                    '{name} is "{given}". Use a whole number from {least:,} to {most:,}.',
                    **message_arguments,
                )
            )
        raise Refusal(
            _('{name} is "{given}". Use a number from {least:,} to {most:,}.', **message_arguments)
        )
