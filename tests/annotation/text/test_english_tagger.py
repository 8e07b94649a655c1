"""The optimised English tagger agrees with HanTa."""

import random

from HanTa.HanoverTagger import HanoverTagger

from annotation.text.languages.english_tagger import EnglishTagger

WORDS = """
The the a That that to of in as it I They we can will do n't 's was were been has had left right
bank banks run running ran made lead leaves saw light like well back round close May U.S. Smith
, . `` '' ( ? -- 3.5 1,000 10:30 unfriendliness re-tokenised Zorblaxes quickly blarghed e-mails
naïve 東京 x ___
""".split()  # noqa: SIM905


def test_tags_equal_hanta_tags():
    tagger = EnglishTagger()
    reference_tagger = HanoverTagger("morphmodel_en.pgz")
    generator = random.Random(1)
    assert tagger.tag_words([]) == []
    for _ in range(150):
        words = generator.choices(WORDS, k=generator.randint(1, 20))
        assert tagger.tag_words(words) == reference_tagger.tag_sent(words, taglevel=0), words
