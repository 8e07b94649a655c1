"""SVG charts: a bar chart of scores with confidence intervals, and the ranked graph."""

import math
import unicodedata
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from annotation.core.charts import COLOURS, render_svg, render_text
from annotation.core.i18n import make_message as _

# The same colours, by sense number, as in static/css/senses.css.
_SENSE_COLOURS = (*COLOURS, "#f0e442", "#666")
_GREY, _CROSS_SENTENCE_COLOUR = "#8a8f98", "#d55e00"
_ROW_HEIGHT, _PLOT_WIDTH = 26, 380
# With more vertices, horizontal labels would overlap at the top and bottom of the circle.
_MAX_HORIZONTAL_LABELS = 16


class Bar(NamedTuple):
    """One run's score and confidence interval. A `muted` bar is drawn in grey."""

    name: str
    value: float
    interval: Sequence[float]
    muted: bool


class Vertex(NamedTuple):
    """A sense or context word, with its PageRank score and the position of its sentence."""

    name: str
    rank: float
    sentence: int
    number: int = 0
    """The sense number, or 0 for a context word."""


def render_bar_chart(title: str, bars: Sequence[Bar]) -> str:
    """Return an SVG chart of horizontal `bars` with error bars, on a scale of 0 to 1."""
    left = 20 + max(_estimate_text_width(bar.name) for bar in bars)
    bottom = 8 + _ROW_HEIGHT * len(bars)
    parts = [render_text(left + _PLOT_WIDTH / 2, bottom + 38, title)]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x = left + _PLOT_WIDTH * tick
        parts.append(f'<path d="M{x} 8V{bottom}" stroke="currentColor" opacity=".18"/>')
        parts.append(render_text(x, bottom + 16, tick))
    for index, bar in enumerate(bars):
        y, colour = 8 + _ROW_HEIGHT * (index + 0.5), _GREY if bar.muted else COLOURS[0]
        low, high = (left + _PLOT_WIDTH * end for end in bar.interval)
        parts += [
            render_text(left - 8, y + 4, bar.name, "end"),
            f'<path d="M{left} {y}h{_PLOT_WIDTH * bar.value:.1f}" '
            f'stroke="{colour}" stroke-width="16"/>',
            f'<path d="M{low:.1f} {y - 4}v8m0-4H{high:.1f}m0-4v8" stroke="currentColor"/>',
            render_text(high + 6, y + 4, f"{bar.value:.3f}", "start"),
        ]
    return render_svg(title, bottom + 50, parts, left + _PLOT_WIDTH + 50)


def is_cross_sentence(first: Vertex, second: Vertex) -> bool:
    return first.sentence != second.sentence


def render_graph(vertices: Sequence[Vertex], links: Sequence[tuple[int, int, float]]) -> str:
    """Return an SVG of `vertices` on a circle, senses first, with areas that grow with rank.

    `links` are (vertex index, vertex index, weight) triples.
    """
    radius = max(140.0, 4.6 * len(vertices))
    margin = 75 + max(_estimate_text_width(vertex.name) for vertex in vertices)
    radial_labels = len(vertices) > _MAX_HORIZONTAL_LABELS
    centre_x, centre_y = radius + max(margin, 140), radius + (margin if radial_labels else 50)
    sense_count = sum(bool(vertex.number) for vertex in vertices)
    step = 2 * math.pi / len(vertices)
    angles = [math.pi + step * (index - (sense_count - 1) / 2) for index in range(len(vertices))]
    coordinates = [
        (centre_x + radius * math.cos(a), centre_y - radius * math.sin(a)) for a in angles
    ]
    max_weight = max((weight for *_, weight in links), default=0) or 1
    parts = [
        _render_link(
            "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*coordinates[first], *coordinates[second]),
            is_cross_sentence(vertices[first], vertices[second]),
            0.7 + 3.5 * weight / max_weight,
            f"{vertices[first].name} – {vertices[second].name}: {weight:.2f}",
        )
        for first, second, weight in links
    ]
    max_rank = max(vertex.rank for vertex in vertices) or 1
    for vertex, (x, y), angle in zip(vertices, coordinates, angles, strict=True):
        size = 7 + 11 * math.sqrt(vertex.rank / max_rank)
        parts += [
            *_render_vertex(vertex, x, y, size),
            _render_vertex_label(vertex, x, y, angle, size + 7, radial_labels),
        ]
    bottom = 2 * centre_y + 10
    for crosses_sentences, text in ((False, _("Within a sentence")), (True, _("Across sentences"))):
        x = centre_x - 190 + 200 * crosses_sentences
        parts += [
            _render_link(f"M{x} {bottom}h36", crosses_sentences, 2.5, text),
            render_text(x + 44, bottom + 4, text, "start"),
        ]
    return render_svg(_("The ranked graph"), bottom + 16, parts, 2 * centre_x)


def _render_link(path: str, crosses_sentences: bool, width: float, tooltip: str) -> str:
    stroke_attributes = (
        f'stroke="{_CROSS_SENTENCE_COLOUR}" stroke-dasharray="7 5"'
        if crosses_sentences
        else f'stroke="{_GREY}"'
    )
    return (
        f'<path d="{path}" {stroke_attributes} stroke-width="{width:.1f}" opacity=".75">'
        f"<title>{escape(str(tooltip))}</title></path>"
    )


def _render_vertex_label(
    vertex: Vertex, x: float, y: float, angle: float, gap: float, radial: bool
) -> str:
    cosine, sine = math.cos(angle), math.sin(angle)
    text, anchor = f"{vertex.name}: {vertex.rank:.3f}", "start" if cosine > 0 else "end"
    if radial:
        rotation = -math.degrees(angle) + (0 if cosine > 0 else 180)
        name = render_text(x + math.copysign(gap, cosine), y + 4, text, anchor)
        return f'<g transform="rotate({rotation:.1f} {x:.1f} {y:.1f})">{name}</g>'
    anchor = "middle" if abs(cosine) < 0.15 else anchor
    return render_text(x + gap * cosine, y - (gap + 4) * sine + 4, text, anchor)


def _render_vertex(vertex: Vertex, x: float, y: float, size: float) -> list[str]:
    colour = _SENSE_COLOURS[(vertex.number - 1) % len(_SENSE_COLOURS)] if vertex.number else _GREY
    parts = [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{size:.1f}" fill="{colour}"/>']
    if vertex.number:
        text_colour = "#fff" if colour in (_SENSE_COLOURS[0], _SENSE_COLOURS[-1]) else "#000"
        label = render_text(x, y + 4.5, vertex.number)
        parts.append(f'<g fill="{text_colour}" font-weight="bold">{label}</g>')
    return parts


def _estimate_text_width(text: str) -> float:
    """Estimate the width of `text` in pixels, at the charts' font size."""
    return sum(
        13 if unicodedata.east_asian_width(character) in "WF" else 7.5 for character in str(text)
    )
