"""Importing senses that have several ids, and glosses from a wordnet in another language."""

import random

import pytest

from annotation.errors import Refusal
from annotation.models import Gold, Sense
from annotation.services.importing.context import ImportRequest
from annotation.services.importing.pipeline import import_files
from annotation.text.synsets import SynsetDescription, match_synsets
from tests.support.files import FileImporter, make_instance_row, write_file

OEWN = """<LexicalResource><Lexicon id="oewn" language="en">
<LexicalEntry id="oewn-mole-n"><Lemma writtenForm="mole" partOfSpeech="n"/>
<Sense id="oewn-mole__1.05.00.." synset="oewn-00000100-n"/>
<Sense id="oewn-mole__1.18.00.." synset="oewn-00000200-n"/></LexicalEntry>
<Synset id="oewn-00000100-n" ili="i1"><Definition>a burrowing animal</Definition>
<SynsetRelation relType="hypernym" target="oewn-00000300-n"/></Synset>
<Synset id="oewn-00000200-n" ili="i2"><Definition>a spy</Definition></Synset>
<Synset id="oewn-00000300-n" ili="i3"><Definition>a creature</Definition></Synset>
</Lexicon></LexicalResource>"""
CHINESE_TAB = "00000100-n\tcmn:lemma\t鼹鼠\n00000300-n\tcmn:lemma\t动物\n"
CHINESE_LMF = """<LexicalResource><Lexicon id="c" language="cmn-Hans">
<LexicalEntry id="a"><Lemma writtenForm="鼹鼠" partOfSpeech="n"/><Sense id="s" synset="c-1"/>
</LexicalEntry>
<LexicalEntry id="b"><Lemma writtenForm="动物" partOfSpeech="n"/><Sense id="t" synset="c-2"/>
</LexicalEntry><Synset id="c-1" ili="i1"/><Synset id="c-2" ili="i3"/></Lexicon></LexicalResource>"""


@pytest.mark.parametrize("stored_ids", [[], ["oewn-00000100-n", "oewn-00000200-n"]])
def test_label_names_a_sense_by_key_synset_or_element_id(db, tmp_path, stored_ids):
    importer = FileImporter("moles", tmp_path, "en")
    if stored_ids:
        importer("inventory", [{"lemma": "mole", "pos": "n", "sense": name} for name in stored_ids])
    importer("inventory", OEWN, "oewn.xml")
    names = ("mole%1:18:00::", "oewn-00000200-n", "oewn-mole__1.18.00..")
    importer(
        "instances", [make_instance_row(f"A [mole] {n}", name) for n, name in enumerate(names)]
    )
    expected_ids = stored_ids or ["mole%1:05:00::", "mole%1:18:00::"]
    assert [sense.source_id for sense in Sense.objects.all()] == expected_ids
    assert {gold.senses for gold in Gold.objects.all()} == {(Sense.objects.get(gloss="a spy").pk,)}


def test_project_keeps_cedict_senses_that_a_new_import_would_join(importer):
    glosses = {"da3.1": "to beat", "da3.2": "to hit"}
    importer("inventory", [{"lemma": "打", "sense": k, "gloss": v} for k, v in glosses.items()])
    importer("inventory", "打 打 [da2] /dozen/\n打 打 [da3] /to beat/to hit/\n")
    assert list(Sense.objects.values_list("source_id", "gloss", "classes")) == [
        ("da3.1", "to beat", ["dǎ"]),
        ("da3.2", "to hit", ["dǎ"]),
        ("da2.1", "dozen", ["dá"]),
    ]


@pytest.mark.parametrize("is_one_import", [True, False])
@pytest.mark.parametrize("wordnet", [CHINESE_TAB, CHINESE_LMF], ids=["offset", "index"])
def test_wordnet_takes_glosses_and_relations_from_another(
    project, tmp_path, wordnet, is_one_import
):
    paths = [write_file(tmp_path / "own.txt", wordnet), write_file(tmp_path / "en.xml", OEWN)]
    for group in [paths] if is_one_import else [paths[:1], paths[1:]]:
        import_files(project, ImportRequest("inventory", group))
    assert list(Sense.objects.values_list("word__lemma", "gloss", "related")) == [
        ("鼹鼠", "a burrowing animal", ["动物"]),
        ("动物", "a creature", []),
    ]


def test_wordnet_in_another_language_alone_is_refused(importer):
    with pytest.raises(Refusal, match="This wordnet is not in zh"):
        importer("inventory", OEWN, "en.xml")


def test_offsets_match_another_build_but_not_another_version():
    generator = random.Random(0)
    offsets, unrelated = (sorted(generator.sample(range(100_000), 500)) for __ in range(2))
    ids = {f"{offset:08}-v": str(offset) for offset in offsets[::3]}

    def match_glosses(other_offsets):
        descriptions = [
            SynsetDescription(f"{other:08}-v", "", str(offset), ())
            for offset, other in zip(offsets, other_offsets, strict=True)
        ]
        return {key: synset.gloss for key, synset in match_synsets(ids, descriptions).items()}

    assert match_glosses([offset + 18 * (offset > 30_000) for offset in offsets]) == ids
    assert match_glosses(unrelated) == {}
