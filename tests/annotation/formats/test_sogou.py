"""The Sogou count reader."""

import pytest

from annotation.errors import Refusal


def test_pair_counts_are_parsed(record_reader):
    (pairs,) = record_reader("工艺-供应\t392\n2-住着\t3\n", "background")
    assert (pairs.firsts, pairs.seconds, pairs.counts) == (
        ["工艺", "2"],
        ["供应", "住着"],
        [392, 3],
    )


def test_word_frequency_file_is_refused(record_reader):
    with pytest.raises(Refusal, match="line 1: this is the frequency of one word"):
        record_reader("一个\t818\t\n我们\t770\tPRON,\n", "background")
