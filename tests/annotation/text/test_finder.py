"""Finding words in tokenised sentences."""

from annotation.text.finder import WordFinder
from annotation.text.languages import get_analyser
from annotation.text.model import Word


def find_matches(text, language, words, **options):
    analyser = get_analyser(language)
    matches = WordFinder(words, analyser, **options).find_words(analyser.tokenise_sentence(text))
    return [(word, text[start:end]) for word, start, end in matches]


def test_part_of_speech_distinguishes_homographs():
    noun, verb = Word("book", "NOUN"), Word("book", "VERB")
    assert find_matches("They booked two books.", "en", [noun, verb]) == [
        (verb, "booked"),
        (noun, "books"),
    ]


def test_a_phrase_wins_over_its_words_and_may_inflect():
    phrase = Word("take_place", "VERB")
    words = [Word("take", "VERB"), Word("place", "NOUN"), phrase]
    assert find_matches("It took place.", "en", words) == [(phrase, "took place")]


def test_multi_token_japanese_word_is_matched():
    assert find_matches("手を引いた", "ja", [Word("手を引く")]) == [(Word("手を引く"), "手を引い")]


def test_content_only_excludes_function_words():
    words = [Word("的"), Word("材料")]
    assert len(find_matches("他的材料", "zh", words)) == 2
    assert find_matches("他的材料", "zh", words, content_only=True) == [(Word("材料"), "材料")]
