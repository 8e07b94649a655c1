"""Context windows and spans around an encoder's target."""

from hypothesis import given
from hypothesis import strategies as st

from annotation.text.model import Document, Instance, Sentence, Tokens, Word
from disambig.encoders.encoder import EncoderSpan
from disambig.encoders.windows import MAX_WINDOW_WIDTH, compute_window, find_token_range


@given(st.integers(0, 3000), st.integers(1, 300), st.integers(0, 3000))
def test_window_contains_the_target_and_minimum_context(before, size, after):
    target, length = range(before, before + size), before + size + after
    window = compute_window(target, length)
    assert 0 <= window.start <= target.start < window.stop <= length
    assert len(window) <= MAX_WINDOW_WIDTH + 4
    if size <= 100:
        assert target.start - window.start >= min(before, 4)
        assert window.stop - target.stop >= min(after, 4)


def test_neighbouring_targets_share_a_window():
    assert compute_window(range(54, 56), 200) == compute_window(range(57, 58), 200) == range(40, 72)


def test_target_without_tokens_maps_to_the_preceding_token():
    offsets = [(0, 2), (2, 3), (5, 6)]
    assert find_token_range(offsets, 1, 3) == range(2)
    assert find_token_range(offsets, 3, 4) == range(1, 2)
    assert find_token_range([], 0, 1) == range(1)


@given(st.integers(0, 5000), st.integers(0, 5000))
def test_truncated_span_preserves_its_target(before, after):
    document = Document("", [Sentence("左" * before + "𠮷词" + "右" * after, Tokens())])
    text, start, end = EncoderSpan.from_instance(
        Instance("", Word("𠮷词"), document, 0, before, before + 2)
    )
    assert text[start:end] == "𠮷词"
    assert min(before, 600) <= start < len(text) <= 2400
