"""Configuring a method from submitted settings."""

import pytest

from annotation.errors import Refusal
from disambig.services.method_settings import create_method, parse_settings


def test_setting_names_are_normalised():
    assert parse_settings([" Min-Count =2", "model=a=b"]) == {"min_count": "2", "model": "a=b"}


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ("window", 'takes KEY=VALUE, not "window"'),
        ("depth=1", 'svm has no parameter "depth"'),
        ("self=1", 'svm has no parameter "self"'),
    ],
)
def test_invalid_setting_is_refused(pair, message):
    with pytest.raises(Refusal, match=message):
        create_method("svm", parse_settings([pair]))
