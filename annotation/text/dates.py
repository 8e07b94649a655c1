"""Normalise the date of a document to ISO 8601: `1998`, `1998-01` or `1998-01-31`."""

import re
import unicodedata
from datetime import date

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
_ERA_FIRST_YEARS = {
    "明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019,
    "民國": 1912, "民国": 1912,
}  # fmt: skip
_ERA_YEAR = re.compile(rf"^({'|'.join(_ERA_FIRST_YEARS)}) ?(元|\d{{1,3}}) ?年")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ")
_TIME = re.compile(r"(?:(?<=\d)t|,? |(?<=日))\d{1,2}[:时時].*")
_MONTH_NAME = r"(?P<month>[a-z]{3,9})\.?"
_PATTERNS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})(?: ?[-/.年] ?(?P<month>\d\d?)(?: ?[-/.月] ?(?P<day>\d\d?))?)?"
        r" ?[年月日号]?",
        # The compact form, also with the prefix, time and zone of a PDF date.
        r"(?:d:)?(?P<year>\d{4})(?P<month>\d\d)(?:(?P<day>\d\d)(?:t?\d{4,6}[-+z\d':]*)?)?",
        rf"(?:(?P<day>\d\d?)(?:st|nd|rd|th)?[- ])?{_MONTH_NAME},?[- ](?P<year>\d{{4}})",
        rf"{_MONTH_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    )
]
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-\d\d)?)?", re.ASCII)


def normalise_date(text: str) -> str | None:
    """Return `text` in ISO 8601 at its own precision, without a time of day.

    Returns None if it is not a date, or if day and month are ambiguous, as in 01/02/2024.
    """
    text = unicodedata.normalize("NFKC", text).strip().lower()
    text = _ERA_YEAR.sub(_convert_era_year, _TIME.sub("", _WEEKDAY.sub("", text)))
    if match := _YEAR_LAST.fullmatch(text):
        month, day = sorted((int(match[1]), int(match[2])))
        return _format_date(int(match[3]), month, day) if day > 12 or day == month else None
    for pattern in _PATTERNS:
        if match := pattern.fullmatch(text):
            fields = filter(None, match.group("year", "month", "day"))
            return _format_date(
                *(int(field) if field.isdecimal() else _MONTHS.get(field, 0) for field in fields)
            )
    return None


def is_iso_date(text: str) -> bool:
    """Return whether `text` has the form of a result of `normalise_date`."""
    return bool(_ISO_DATE.fullmatch(text))


def _convert_era_year(match: re.Match[str]) -> str:
    year_in_era = 1 if match[2] == "元" else int(match[2])
    return f"{_ERA_FIRST_YEARS[match[1]] + year_in_era - 1}年"


def _format_date(year: int, *month_and_day: int) -> str | None:
    month, day, *_ = *month_and_day, 1, 1
    try:
        return date(year, month, day).isoformat()[: 4 + 3 * len(month_and_day)]
    except ValueError:
        return None
