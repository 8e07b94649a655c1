"""The JSON Lines reader."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.errors import Refusal
from annotation.text.model import Word

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=20)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(left=texts, target=texts.map(str.strip).filter(bool), right=texts)
def test_context_columns_and_offsets_give_the_same_target(record_reader, left, target, right):
    full_text, start = left + target + right, len(left)
    rows = [
        {"lemma": target, "left": left, "target": target, "right": right},
        {"lemma": target, "text": full_text, "start": start, "end": start + len(target)},
    ]
    for passage in record_reader(rows, "instances", name="rows.jsonl"):
        (parsed_target,) = passage.targets
        assert (passage.text, parsed_target.start, parsed_target.end) == (
            full_text,
            start,
            start + len(target),
        )


def test_numbers_are_kept_verbatim_and_keys_are_normalised(record_reader):
    (entry,) = record_reader(
        '\n{" Lemma ": "打", "SENSE": 1.10, "pos": "v", "synonyms": "敲| 击"}', "inventory"
    )
    assert (entry.word, entry.sense.id) == (Word("打", "VERB"), "1.10")
    assert entry.sense.synonyms == ("敲", "击")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"lemma": "打"', "not JSON"),
        ('{"text": "他打", "start": 1, "end": 2}', "lemma"),
        ('{"lemma": "打", "text": "他打", "start": 1, "end": 9}', "1 to 9"),
        ('{"lemma": "打", "text": "他打", "start": -1, "end": 2}', "whole number"),
        ('{"lemma": "打", "target": "打", "pos": "thing"}', "part of speech"),
        ('{"lemma": "打", "target": "\\ud800"}', "not text"),
        ("[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_row_error_reports_file_line_and_cause(record_reader, line, cause):
    with pytest.raises(Refusal, match=rf"rows\.jsonl, line 3: .*{cause}"):
        record_reader(
            f'{{"lemma": "打", "target": "打"}}\n\n{line}', "instances", name="rows.jsonl"
        )
