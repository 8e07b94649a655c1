"""Draw a sense distribution as SVG: a point with its interval for each sense and group."""

from collections.abc import Iterator, Sequence
from html import escape

from annotation.core.charts import render_svg, render_text
from annotation.core.i18n import make_message as _
from disambig.evaluation.sense_distribution import SenseDistribution

# Must match the colour classes in static/css/senses.css.
_SENSE_COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#f0e442",
    "#666",
)
_MAX_SENSE_COUNT = 6
_LEFT_MARGIN, _RIGHT_MARGIN, _TOP_MARGIN, _PLOT_HEIGHT, _LABEL_MARGIN = 76, 16, 14, 240, 16
_MIN_PLOT_WIDTH, _MAX_POINT_SPACING, _MIN_POINT_SPACING = 900, 7, 5
_MAX_LABEL_LENGTH = 10


def render_sense_chart(
    title: str, distribution: SenseDistribution, numbers_by_sense: dict[str, int]
) -> str:
    """Draw the most frequent senses of `distribution`. Dates are joined by lines."""
    groups = distribution.groups
    totals = {
        sense: sum(group.weights.get(sense, 0) for group in groups) for sense in numbers_by_sense
    }
    drawn = sorted(filter(totals.get, totals), key=lambda sense: -totals[sense])[:_MAX_SENSE_COUNT]
    drawn.sort(key=numbers_by_sense.__getitem__)
    group_width = max(_MIN_PLOT_WIDTH / len(groups), _MIN_POINT_SPACING * (len(drawn) + 2))
    right = _LEFT_MARGIN + group_width * len(groups)
    spacing = min(_MAX_POINT_SPACING, group_width / (len(drawn) + 2))
    centres = [_LEFT_MARGIN + group_width * (index + 0.5) for index in range(len(groups))]
    elements = [render_text(14, _scale_share(0.5), _("Share of the word's uses"), rotated=True)]
    for percent in range(0, 101, 25):
        y = _scale_share(percent / 100)
        elements += (
            f'<path d="M{_LEFT_MARGIN} {y:.1f}H{right:.1f}" stroke="currentColor" opacity=".18"/>',
            render_text(_LEFT_MARGIN - 8, y + 4, f"{percent}%", "end"),
        )
    is_rotated = (label_width := max(_measure_label(group.value) for group in groups)) > group_width
    for x, group in zip(centres, groups, strict=True):
        label = group.value[:_MAX_LABEL_LENGTH] + "…" * (len(group.value) > _MAX_LABEL_LENGTH)
        y = _scale_share(0) + (10 if is_rotated else 20)
        anchor = "end" if is_rotated else "middle"
        elements.append(render_text(x + 4 * is_rotated, y, label or "–", anchor, is_rotated))
    for index, sense in enumerate(drawn):
        shift = spacing * (index - (len(drawn) - 1) / 2)
        positions = [x + shift for x in centres]
        elements += _render_sense(distribution, sense, numbers_by_sense[sense], positions)
    height = _scale_share(0) + _LABEL_MARGIN + (label_width if is_rotated else 14)
    return render_svg(title, height, elements, round(right + _RIGHT_MARGIN))


def _measure_label(value: str) -> int:
    """Return an upper estimate of the width of the label of `value`, in pixels."""
    return sum(9 if character.isascii() else 14 for character in value[: _MAX_LABEL_LENGTH + 1])


def _scale_share(share: float) -> float:
    return _TOP_MARGIN + _PLOT_HEIGHT * (1 - share)


def _render_sense(
    distribution: SenseDistribution, sense: str, number: int, positions: Sequence[float]
) -> Iterator[str]:
    colour, line = _SENSE_COLOURS[(number - 1) % len(_SENSE_COLOURS)], list[str]()
    for x, group in zip(positions, distribution.groups, strict=True):
        if not (share := group.compute_share(sense)):
            continue
        y, low, high = map(_scale_share, share[1:])
        if group.value:
            line.append(f"{x:.1f} {y:.1f}")
        tooltip = f"{sense}, {group.value}: {share.share:.0%} ({share.low:.0%}–{share.high:.0%})"
        yield (
            f'<path d="M{x:.1f} {low:.1f}V{high:.1f}" stroke="{colour}" stroke-width="2" '
            f'opacity=".5"/><circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}">'
            f"<title>{escape(tooltip)}</title></circle>"
        )
    if distribution.is_chronological and len(line) > 1:
        yield f'<path d="M{"L".join(line)}" fill="none" stroke="{colour}" stroke-width="1.5"/>'
