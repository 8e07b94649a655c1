"""Parse a collocation from user input, which is inflected and not tokenised."""

import re
from collections.abc import Sequence

import numpy as np

from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.stats.affixes import find_derived_words
from annotation.stats.collocations import measure_collocations
from annotation.stats.corpus import Corpus
from annotation.stats.entries import ADJACENT, Collocation
from annotation.text.analysis import analyse_passage
from annotation.text.compounds import list_token_forms
from annotation.text.finder import WordFinder
from annotation.text.model import Tokens, Word
from annotation.text.passage import Passage, Target
from annotation.text.tags import TAG_CODES

# Japanese and Chinese input methods produce other tilde characters.
_HEADWORD_PLACEHOLDER = re.compile("[~～〜]")


def parse_collocation(
    corpus: Corpus, word: Word, text: str, pattern: str = ADJACENT
) -> Collocation:
    """Parse `text`, which contains `word` or the placeholder ~.

    One other word makes a pair, and more make a phrase. If `pattern` is not adjacent, the outermost
    word is the collocate.
    """
    left, right = _split_at_headword(corpus, word, text)
    left_tokens, right_tokens = _tokenise_context(corpus, word, left, right)
    before, after = (_merge_derived_words(corpus, item) for item in (left_tokens, right_tokens))
    if not before and not after:
        raise Refusal(_('Write "{lemma}" together with the words beside it.', lemma=word.lemma))
    if before and after and pattern != ADJACENT:
        raise Refusal(_("This pattern has one collocate: write it before the word or after it."))
    side = "left" if before else "right"
    if len(before + after) > 1 and pattern == ADJACENT:
        analysed = Collocation.from_phrase(left_tokens.lemmas, right_tokens.lemmas)
    else:
        analysed = Collocation(before[0] if before else after[-1], side, pattern)
    if before and after:
        return analysed
    # Imported tokens may keep unchanged what the analyser splits or lemmatises.
    literal = Collocation(corpus.analyser.normalise_lemma((left + right).strip()), side, pattern)
    return choose_most_frequent(corpus, word, [analysed, literal])


def normalise_pair(corpus: Corpus, word: Word, pair: Collocation) -> Collocation:
    """Normalise the imported adjacent `pair` to the spelling in `corpus`.

    It is lemmatised or segmented only if the corpus lacks its literal form.
    """
    analyser = corpus.analyser
    literal = pair.normalise_collocate(analyser.normalise_lemma)
    if literal.collocate in corpus.vocabulary:
        return literal
    text = f"{pair.collocate} ~" if pair.side == "left" else f"~ {pair.collocate}"
    try:
        analysed = parse_collocation(corpus, word, text.replace(" ", analyser.separator))
    except Refusal:
        return literal
    # No token contains a space, so such a literal form can never match.
    has_space = len(pair.collocate.split()) > 1
    return choose_most_frequent(corpus, word, [analysed] if has_space else [literal, analysed])


def choose_most_frequent(corpus: Corpus, word: Word, options: Sequence[Collocation]) -> Collocation:
    """Return the most frequent of `options` in `corpus`. The first wins a tie."""
    counts = {
        collocation: candidate.frequency
        for collocation, candidate in measure_collocations(
            corpus, word, options, by_token=True
        ).items()
    }
    return max(options, key=lambda option: counts.get(option, 0))


def _split_at_headword(corpus: Corpus, word: Word, text: str) -> tuple[str, str]:
    parts = _HEADWORD_PLACEHOLDER.split(text)
    if len(parts) > 2:
        raise Refusal(_("Write ~ once, in the headword's place."))
    if len(parts) == 2:
        return parts[0], parts[1]
    finder = WordFinder([Word(word.lemma)], corpus.analyser)
    for __, start, end in finder.find_words(corpus.analyser.tokenise_sentence(text)):
        return text[:start], text[end:]
    for form in list_token_forms(word.lemma, corpus.analyser):
        if sides := corpus.analyser.split_around(text, form):
            return sides[0].removesuffix("-"), sides[1].removeprefix("-")
    raise Refusal(
        _('"{text}" does not hold "{lemma}". Write ~ in its place.', text=text, lemma=word.lemma)
    )


def _merge_derived_words(corpus: Corpus, tokens: Tokens) -> list[str]:
    """Return the lemmas of `tokens`, with a stem and its affixes as one."""
    lemmas, tags = list(tokens.lemmas), np.array([TAG_CODES[tag] for tag in tokens.tags], np.uint8)
    words = find_derived_words(corpus.analyser, np.arange(len(tokens)), tags, lemmas.__getitem__)
    for first, last in zip(words.firsts[::-1], words.lasts[::-1], strict=True):
        lemmas[first : last + 1] = ["".join(lemmas[first : last + 1])]
    return lemmas


def _tokenise_context(corpus: Corpus, word: Word, left: str, right: str) -> tuple[Tokens, Tokens]:
    # Include the word, so that the tagger has its context.
    middle = word.lemma.replace("_", " ").join([corpus.analyser.separator] * 2)
    start = len(left + corpus.analyser.separator)
    target = Target(word, start, start + len(middle.strip()), 0)
    passage = Passage(left + middle + right, targets=[target], sentence_ends=[])
    sentence, *other_sentences = analyse_passage(passage, corpus.analyser)
    if other_sentences or "PUNCT" in sentence.tokens.tags:
        raise Refusal(_("A collocation is a few words with no punctuation between them."))
    tokens, span = sentence.tokens, sentence.tokens.find_overlapping(target.start, target.end)
    return tokens.slice_tokens(0, span.start), tokens.slice_tokens(span.stop, len(tokens))
