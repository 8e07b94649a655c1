"""The all-words XML reader."""

from annotation.text.model import Word

XML = """<corpus lang="en"><text id="d0">
<sentence id="s0"><wf lemma="it" pos="PRON">It</wf>
<instance id="d0.t0" lemma="take_place" pos="VERB">took place</instance></sentence>
<sentence id="s1"><instance id="d0.t1" lemma="bank" pos="NOUN">Banks</instance></sentence>
</text><text id="empty"/></corpus>"""


def test_documents_keep_their_sentences_tokens_and_instances(record_reader):
    (passage,) = record_reader(XML, "instances", "en")
    assert (passage.id, passage.text) == ("d0", "It took place\nBanks\n")
    assert passage.sentence_ends == [14, 20]
    assert passage.tokens.lemmas == ["it", "take_place", "bank"]
    assert [(t.id, t.word, t.start, t.end, t.line) for t in passage.targets] == [
        ("d0.t0", Word("take_place", "VERB"), 3, 13, 3),
        ("d0.t1", Word("bank", "NOUN"), 14, 19, 4),
    ]
