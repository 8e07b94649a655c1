"""Render charts as SVG, for embedding in a page or saving as a file.

They use no style sheet, which the content security policy would block. Text and grid lines use
`currentColor`: the page's text colour in either theme, and black in a file.
"""

import math
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

# The Okabe-Ito palette, without the two colours that are invisible on white or on black.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_DASH_PATTERNS = ("none", "7 4", "2 4", "10 4 2 4")

WIDTH, _PLOT_HEIGHT = 560, 250
_LEFT_MARGIN, _RIGHT_MARGIN, _TOP_MARGIN, _LEGEND_ROW_HEIGHT = 68, 24, 16, 20
_MAX_X_TICKS = 12


class Series(NamedTuple):
    name: str
    values: Sequence[float | None]
    """One value per x label. None leaves a gap."""


def render_svg(title: str, height: float, elements: Sequence[str], width: float = WIDTH) -> str:
    """Wrap `elements` in an <svg> root whose accessible name is `title`."""
    title = str(title)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" role="img" aria-label="{escape(title)}" fill="currentColor" '
        f'font-family="system-ui, sans-serif" font-size="13"><title>{escape(title)}</title>'
        f"{''.join(elements)}</svg>"
    )


def render_text(
    x: float, y: float, text: object, anchor: str = "middle", rotated: bool = False
) -> str:
    """Return a <text> element with `text` escaped. `rotated` makes it vertical."""
    transform = f' transform="rotate(-90 {x:.1f} {y:.1f})"' if rotated else ""
    attributes = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{transform}'
    return f"<text {attributes}>{escape(str(text))}</text>"


def compute_ticks(low: float, high: float) -> list[float]:
    """Return about five round numbers that enclose the range from `low` to `high`."""
    if high - low < 1e-9:
        low, high = low - 0.01, high + 0.01
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(
        unit * multiplier
        for multiplier in (1, 2, 5, 10)
        if unit * multiplier * 5 >= high - low - 1e-12
    )
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [round(index * step, 12) for index in range(first, last + 1)]


def render_line_chart(
    title: str,
    x_label: str,
    y_label: str,
    x_values: Sequence[object],
    series: Sequence[Series],
    y_range: tuple[float, float] | None = None,
) -> str:
    """Render `series` over the evenly spaced labels `x_values`.

    Without `y_range`, the y axis is fitted to the values.
    """
    values = [value for line in series for value in line.values if value is not None]
    y_ticks = compute_ticks(*(y_range or (min(values, default=0), max(values, default=1))))
    bottom, right = _TOP_MARGIN + _PLOT_HEIGHT, WIDTH - _RIGHT_MARGIN
    x_positions = [
        _LEFT_MARGIN + (right - _LEFT_MARGIN) * (index + 0.5) / len(x_values)
        for index in range(len(x_values))
    ]

    def scale_y(value: float) -> float:
        return bottom - _PLOT_HEIGHT * (value - y_ticks[0]) / (y_ticks[-1] - y_ticks[0])

    elements = [
        render_text((_LEFT_MARGIN + right) / 2, bottom + 42, x_label),
        render_text(16, _TOP_MARGIN + _PLOT_HEIGHT / 2, y_label, rotated=True),
    ]
    for tick in y_ticks:
        y = scale_y(tick)
        elements.append(
            f'<path d="M{_LEFT_MARGIN} {y:.1f}H{right}" stroke="currentColor" opacity=".18"/>'
        )
        elements.append(render_text(_LEFT_MARGIN - 8, y + 4, f"{tick:g}", "end"))
    label_stride = math.ceil(len(x_values) / _MAX_X_TICKS) or 1
    elements += [
        render_text(x, bottom + 20, name) for x, name in zip(x_positions, x_values, strict=True)
    ][::label_stride]
    for series_index, line in enumerate(series):
        points = [
            None if value is None else (x, scale_y(value), f"{line.name}, {name}: {value:.4g}")
            for x, name, value in zip(x_positions, x_values, line.values, strict=True)
        ]
        elements += _render_series(
            series_index, line.name, points, bottom + 66 + series_index * _LEGEND_ROW_HEIGHT
        )
    return render_svg(title, bottom + 60 + len(series) * _LEGEND_ROW_HEIGHT, elements)


def _render_series(
    series_index: int, name: str, points: Sequence[tuple[float, float, str] | None], legend_y: float
) -> Iterator[str]:
    """Yield the elements of one series and its legend row.

    Dash patterns keep the series distinguishable in greyscale.
    """
    colour = COLOURS[series_index % len(COLOURS)]
    dashes = _DASH_PATTERNS[series_index % len(_DASH_PATTERNS)]
    path = [f"M{_LEFT_MARGIN} {legend_y}h32"]
    for previous_point, point in zip([None, *points], points, strict=False):
        if point:
            x, y, tooltip = point
            path.append(f"{'L' if previous_point else 'M'}{x:.1f} {y:.1f}")
            yield (
                f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}">'
                f"<title>{escape(tooltip)}</title></circle>"
            )
    yield (
        f'<path d="{"".join(path)}" fill="none" stroke="{colour}" stroke-width="2" '
        f'stroke-dasharray="{dashes}"/>'
    )
    yield render_text(_LEFT_MARGIN + 40, legend_y + 4, name, "start")
