"""The metadata of a document: field names, their normal form, and who may read them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import count, takewhile

from annotation.text.dates import normalise_date

Metadata = dict[str, str]
"""The non-empty fields of a document, by normalised name."""

STANDARD_FIELDS = ("id", "title", "source", "date")
MAX_FIELD_COUNT = 64
"""Distinct names per import, including `STANDARD_FIELDS`. Each is a column of its shards."""
MAX_NAME_LENGTH = 64
MAX_VALUE_LENGTH = 1000

_NAMES_BY_TRANSLATION = {
    translation: name
    for name, translations in {
        "title": "标题 標題 タイトル 題名",
        "source": "来源 來源 出处 出處 出典",
        "date": "日期 日付 年月日",
        "author": "作者 著者",
        "year": "年份 年",
    }.items()
    for translation in translations.split()
}
_DATE_FALLBACKS = (
    "pubdate", "pub_date", "publication_date", "publish_date", "published", "published_at",
    "date_published", "datetime", "发布日期", "发布时间", "出版日期", "时间", "時間", "発行日",
    "公開日", "日時", "pub_year", "pubyear", "出版年", "発行年",
)  # fmt: skip
_RESERVED_NAMES = ("id", "text")
"""The other columns of a table of articles."""
_ANSWER_NAME = re.compile(
    r"(?:^|_)(?:sense|senses|senseid|synset|gold|answers?|labels?|key|gloss|meaning)(?:_|$)"
    "|义项|義項|词义|詞義|語義|释义|釋義|答案|正解|标签|標籤|ラベル"
)


@lru_cache(maxsize=1 << 10)
def normalise_field_name(name: str) -> str:
    """Return `name` as a lower-case identifier: `Pub. Date` is `pub_date`, and 来源 is `source`.

    The result is "" if `name` has no letter or digit.
    """
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower())
    identifier = "_".join(["field", *words] if words and words[0][0].isdecimal() else words)
    identifier = identifier[:MAX_NAME_LENGTH].rstrip("_")
    return _NAMES_BY_TRANSLATION.get(identifier, identifier)


def normalise_metadata(pairs: Iterable[tuple[str, str]]) -> Metadata:
    """Return the (name, value) `pairs` of a file as metadata, without empty values.

    A repeated or reserved name gets a suffix, as in `text_2`. A date that `normalise_date` cannot
    parse is kept as written. A missing date is derived from a field such as `published` or `year`.
    """
    fields: Metadata = dict.fromkeys(_RESERVED_NAMES, "")
    suffixes = count(2)
    for raw_name, value in pairs:
        if name := (base_name := normalise_field_name(raw_name)):
            while name in fields:
                name = f"{base_name}_{next(suffixes)}"
            fields[name] = " ".join(value.replace("\0", "").split())
    if date := fields.get("date"):
        fields["date"] = normalise_date(date[:MAX_VALUE_LENGTH]) or date
    else:
        fields["date"] = _derive_date(fields)
    return {name: value for name, value in fields.items() if value}


def _derive_date(fields: Metadata) -> str:
    parts = list(takewhile(bool, (fields.get(name, "") for name in ("year", "month", "day"))))
    candidates = [fields[name] for name in _DATE_FALLBACKS if name in fields]
    candidates += ["-".join(parts), parts[0]] if parts else []
    dates = (normalise_date(candidate[:MAX_VALUE_LENGTH]) for candidate in candidates)
    return next(filter(None, dates), "")


def sort_field_names(names: Iterable[str]) -> list[str]:
    """Return `names` in display order: `STANDARD_FIELDS`, then the others alphabetically."""
    distinct_names = set(names)
    standard_names = [name for name in STANDARD_FIELDS if name in distinct_names]
    return standard_names + sorted(distinct_names.difference(STANDARD_FIELDS))


def is_answer_field(name: str) -> bool:
    """Return whether the field `name` may hold a sense, so a blind member must not read it."""
    return bool(_ANSWER_NAME.search(name))
