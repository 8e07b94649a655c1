"""The web server's request threads share one analyser per language."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotation.text.languages import LANGUAGES

TEMPLATES = {
    "zh": ["第{}天工地缺少建筑材料。", "他們在第{}間學校準備考試的資料。"],
    "ja": ["{}人の学生が材料を買った。", "彼は{}回も手を打ったそうだ。"],
    "en": ["The {} banks were lending money.", "She sat by river number {} and fished."],
}


@pytest.fixture
def short_switch_interval():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.parametrize("language", LANGUAGES)
def test_concurrent_analysis_equals_sequential_analysis(language, short_switch_interval):
    batches = [[text.format(number) for text in TEMPLATES[language]] for number in range(300)]
    shared_analyser, sequential_analyser = LANGUAGES[language](), LANGUAGES[language]()

    def segment_both_ways(sentences):
        individually = [
            shared_analyser.segment_sentence(sentence).to_bytes() for sentence in sentences
        ]
        return individually, shared_analyser.segment_sentences(sentences).pack_sentences()

    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(segment_both_ways, batches))
    for sentences, result in zip(batches, results, strict=True):
        expected = [
            sequential_analyser.segment_sentence(sentence).to_bytes() for sentence in sentences
        ]
        assert result == (expected, expected)
