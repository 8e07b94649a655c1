"""Test the check that tests/conftest.py applies to every template rendered in process."""

from fractions import Fraction

import pytest
from django.template import Context, Template

from tests.support.templates import record_missing_attributes


@pytest.mark.parametrize(
    ("source", "expected_attributes"),
    [
        ("{{ ratio.top }}", {"Fraction.top"}),
        ("{% if ratio.top %}{% endif %}", {"Fraction.top"}),
        ("{% for item in ratio.top %}{% endfor %}", {"Fraction.top"}),
        ("{% widthratio ratio.top 1 100 %}", {"Fraction.top"}),
        ("{{ ratio.numerator.top }}", {"int.top"}),
        ("{{ ratio.numerator }}", set()),
        ("{{ undefined.top }} {{ null.top }} {{ options.top }} {{ items.0 }}", set()),
        ("{% with alias=undefined %}{{ alias.top }}{% endwith %}", set()),
    ],
)
def test_only_missing_attributes_are_recorded(source, expected_attributes):
    context = Context({"ratio": Fraction(1, 2), "null": None, "options": {}, "items": []})
    with record_missing_attributes() as missing_attributes:
        Template(source).render(context)
    assert missing_attributes == expected_attributes
