"""Select the window of tokens that the network receives for a target."""

from collections.abc import Sequence

WINDOW_WIDTH = 32
"""In tokens. Inference time grows with input length, and nearby words determine the sense."""
WINDOW_STRIDE = 8
"""Windows start at multiples of this, so that adjacent targets share a window."""
MAX_WINDOW_WIDTH = 128


def find_token_range(offsets: Sequence[tuple[int, int]], start: int, end: int) -> range:
    """Return the indices of the tokens whose `offsets` overlap `start` to `end`.

    If the tokeniser dropped the whole span, return the preceding token.
    """
    indices = [
        index
        for index, (token_start, token_end) in enumerate(offsets)
        if token_start < end and token_end > start
    ]
    indices = indices or [max(0, sum(token_end <= start for _, token_end in offsets) - 1)]
    return range(indices[0], indices[-1] + 1)


def compute_window(target: range, token_count: int) -> range:
    """Return the window for `target` in a sentence of `token_count` tokens.

    The window always contains the first token of `target`.
    """
    width = min(max(WINDOW_WIDTH, len(target) + 2 * WINDOW_STRIDE), MAX_WINDOW_WIDTH)
    if token_count <= width + WINDOW_STRIDE // 2:
        return range(token_count)
    centred_start = (target.start + target.stop - width) / 2
    start = min(
        round(centred_start / WINDOW_STRIDE) * WINDOW_STRIDE, target.start, token_count - width
    )
    return range(max(start, 0), max(start, 0) + width)
