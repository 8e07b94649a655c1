"""Tests for importing sense inventories."""

from annotation.models import Gold, Sense, Word
from tests.support.files import make_instance_row


def test_reimport_updates_glosses_and_keeps_ids(importer):
    importer("inventory", [{"lemma": "打", "sense": "hit", "gloss": "敲", "synonyms": "击"}])
    original = Sense.objects.get()
    importer("inventory", [{"lemma": "打", "sense": "hit", "gloss": "敲击"}])
    reimported = Sense.objects.get()
    assert (reimported.pk, reimported.gloss, reimported.synonyms) == (original.pk, "敲击", ["击"])


def test_inventory_imported_after_labels_lists_and_renumbers_senses(importer):
    importer("instances", [make_instance_row("他[打]球", "play")])
    importer(
        "inventory", [{"lemma": "打", "pos": "VERB", "sense": sense} for sense in ("hit", "play")]
    )
    senses = list(Sense.objects.all())
    assert [(sense.source_id, sense.number, sense.listed) for sense in senses] == [
        ("hit", 1, True),
        ("play", 2, True),
    ]
    assert (Word.objects.get().pos, Gold.objects.get().senses) == ("VERB", (senses[1].pk,))


def test_cilin_word_matches_any_pos_and_code_without_suffix(importer):
    importer("inventory", "Fa01A01= 打 敲\nHi01A01= 打 玩\nHi01A01= 打 耍\n")
    importer("instances", [make_instance_row("他[打]球", "Hi01A01", pos="VERB")])
    hit, play = Word.objects.get(lemma="打").senses.all()
    assert (hit.synonyms, play.synonyms) == (["敲"], ["玩", "耍"])
    assert Gold.objects.get().senses == (play.pk,)
