"""The WN-LMF, OMW, CC-CEDICT, Senseval dictionary and word list readers."""

import pytest
from wn.compat import sensekey

from annotation.errors import Refusal
from annotation.formats.lmf_ids import decode_sense_key
from annotation.text.model import Sense, Word
from tests.support.wordnets import LMF


def get_word_sense_pairs(entries):
    return [(entry.word, entry.sense) for entry in entries]


def test_wn_lmf_reads_only_the_project_language(record_reader):
    bank, lender = Word("bank", "NOUN"), Word("lender", "NOUN")
    assert get_word_sense_pairs(record_reader(LMF, "inventory", "en", "w.xml")) == [
        (bank, Sense("t-1-n", "a firm", ("lender",), ("a bank loan",), aliases=("s1",))),
        (lender, Sense("t-1-n", "a firm", ("bank",), ("a bank loan",), aliases=("s3",))),
        (bank, Sense("bank%1:17:01::", "a slope", related=("lender",), aliases=("s2", "t-2-n"))),
    ]
    assert [item.gloss for item in record_reader(LMF, "inventory", "zh")] == ["a firm", "a slope"]
    with pytest.raises(Refusal, match="its words are in en, the project's in zh"):
        record_reader(LMF.replace("Synset", "ExternalSynset"), "inventory", "zh", "w.xml")


@pytest.mark.parametrize("flavor", ["oewn", "oewn-v2"])
@pytest.mark.parametrize(
    "key", ["o'clock%4:02:00::", "st._louis%1:15:00::", "x-ray%5:00:00:all_right:00"]
)
def test_sense_key_is_decoded_as_the_wn_library_encodes_it(key, flavor):
    lemma = key.partition("%")[0].replace("_", " ")
    assert decode_sense_key("oewn-" + sensekey.escape(key, flavor=flavor), lemma) == key


def test_wn_lmf_extension_adds_senses_to_external_entries(record_reader):
    extension = """<LexiconExtension id="x" language="en"><Extends ref="t" version="1"/>
    <ExternalLexicalEntry id="w1"><ExternalSense id="s1"/><Sense id="a" synset="x-1"/>
    </ExternalLexicalEntry>
    <ExternalLexicalEntry id="t-log_on-v"><Sense id="b" synset="x-2"/></ExternalLexicalEntry>
    <Synset id="x-1"><Definition>a memory unit</Definition></Synset></LexiconExtension>"""
    content = LMF.replace("</LexicalResource>", extension + "</LexicalResource>")
    entries = record_reader(content, "inventory", "en")
    assert [(entry.word, entry.sense.gloss) for entry in entries[3:]] == [
        (Word("bank", "NOUN"), "a memory unit"),
        (Word("log on", "VERB"), ""),
    ]
    with pytest.raises(Refusal, match=r'"w1" of an <ExternalLexicalEntry> does not name its word'):
        record_reader(f"<LexicalResource>{extension}</LexicalResource>", "inventory", "en")


def test_omw_reads_glosses_and_synonyms_and_strips_particles(record_reader):
    content = (
        "# A wordnet\tcmn\n00000001-a\tcmn:lemma\t大+的\n00000001-a\tcmn:lemma \t巨大\tchecked\n"
        "00000001-a\tcmn:def\t0\t体积超过一般\n"
    )
    assert get_word_sense_pairs(record_reader(content, "inventory", name="w.tab"))[0] == (
        Word("大", "ADJ"),
        Sense("00000001-a", "体积超过一般", ("巨大",)),
    )


def test_cedict_numbers_senses_by_reading_and_skips_measure_words(record_reader):
    content = (
        "# A dictionary\n長 长 [chang2] /long/length/CL:個|个[ge4]/\n長 长 [zhang3] /to grow/\n"
    )
    assert [
        (e.word.lemma, e.sense.id, e.sense.gloss) for e in record_reader(content, "inventory")
    ] == [
        ("长", "chang2.1", "long; length"),
        ("长", "zhang3.1", "to grow"),
    ]


def test_cedict_joins_synonyms_omits_references_and_lists_surnames_last(record_reader):
    content = (
        "花 花 [Hua1] /surname Hua/\n"
        "花 花 [hua1] /bloom/petals/to spend/to use up/(coll.) fickle/see also 华[hua2]/\n"
        "蘤 花 [hua1] /old variant of 花[hua1]/bloom/\n"
        "菜 菜 [cai4] /greens; produce (CL:棵[ke1])/dish/\n"
        "峯 峯 [feng1] /variant of 峰[feng1]/see 山峰[shan1 feng1]/\n"
    )
    senses = [entry.sense for entry in record_reader(content, "inventory")]
    assert [(sense.id, sense.gloss, *sense.classes) for sense in senses] == [
        ("hua1.1", "bloom; petals", "huā"),
        ("hua1.3", "to spend; to use up", "huā"),
        ("hua1.5", "(coll.) fickle", "huā"),
        ("Hua1.1", "surname Hua", "Huā"),
        ("cai4.1", "greens; produce"),
        ("cai4.2", "dish"),
        ("feng1.1", "variant of 峰[feng1]; see 山峰[shan1 feng1]"),
    ]
    assert (senses[0].aliases, senses[0].related) == (("hua1.2", "hua1.8"), ("华",))


def test_senseval_dictionary_may_leave_quotation_marks_unescaped(record_reader):
    content = (
        '<lexelt item="mole.n">\n<sense id="1" gloss="a spy; "a mole at work"" source="x"/>\n'
        '<sense id="2" gloss="the "mol", where n < 7. "one mole" ; "two moles"."/>\n</lexelt>'
    )
    assert [entry.sense for entry in record_reader(content, "inventory", "en", "d.xml")] == [
        Sense("1", "a spy", examples=("a mole at work",)),
        Sense("2", 'the "mol", where n < 7.', examples=("one mole", "two moles")),
    ]


def test_senseval_dictionary_splits_gloss_and_examples(record_reader):
    content = (
        '<lexelt item="bank.n">\n<sense id="b1" source="wn" synset="bank lender" '
        'gloss="loans & savings; &quot;a bank loan&quot;"/>\n</lexelt>'
    )
    assert get_word_sense_pairs(record_reader(content, "inventory", "en", "d.xml")) == [
        (Word("bank", "NOUN"), Sense("b1", "loans & savings", ("lender",), ("a bank loan",)))
    ]


def test_word_list_accepts_optional_counts_and_tags(record_reader):
    assert record_reader("云计算\n创新办 3 n\n点赞 v\n一个\t8183\t\n", "wordlist") == [
        ("云计算", "", None, ""),
        ("创新办", "NOUN", 3, "n"),
        ("点赞", "VERB", None, "v"),
        ("一个", "", 8183, ""),
    ]
