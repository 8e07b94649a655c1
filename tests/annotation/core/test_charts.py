"""SVG chart rendering."""

from xml.etree import ElementTree

import pytest

from annotation.core.charts import Series, compute_ticks, render_line_chart


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0, 1, [0, 0.2, 0.4, 0.6, 0.8, 1]), (0.612, 0.699, [0.6, 0.62, 0.64, 0.66, 0.68, 0.7])],
)
def test_ticks_are_round_and_enclose_the_range(low, high, expected):
    assert compute_ticks(low, high) == expected


def test_line_chart_positions_points_skips_none_and_escapes_names():
    series = [Series("<a & b>", [0, None, 1])]
    root = ElementTree.fromstring(render_line_chart("T", "across", "up", [1, 2, 3], series, (0, 1)))
    assert {"<a & b>", "across", "up"} <= {node.text for node in root.findall("{*}text")}
    paths = [node.get("d") for node in root.findall("{*}path")]
    low, high = (node.get("cy") for node in root.findall("{*}circle"))
    assert f" {low}H" in paths[0]
    assert f" {high}H" in paths[-2]
    assert "L" not in paths[-1]
