"""Loading of training data, and its invalidation after inventory changes."""

from django.db.models import F

from annotation.models import Sentence
from annotation.services.inventory.editing import edit_sense
from annotation.text.passage import Passage
from disambig.services.inference.tagger import disambiguate_passages
from disambig.services.method_context import get_thesaurus_classes
from disambig.services.training_data import load_instances
from tests.support.files import make_instance_row


def test_excerpt_includes_adjacent_sentences_with_non_contiguous_ids(project, importer):
    importer("instances", [make_instance_row("天亮了。雨停了。他[打]球。风大了。天黑了。")])
    # Simulate a concurrent import that interleaves its ids.
    Sentence.objects.filter(instances=None).update(id=F("id") + 100)
    (instance,) = load_instances(project.instances.all()).values()
    texts = [sentence.text for sentence in instance.document.sentences]
    assert (texts, instance.position) == (["雨停了。", "他打球。", "风大了。"], 1)


def test_tagging_uses_a_part_of_speech_added_by_an_inventory(project, importer):
    def predict_senses():
        tagged = disambiguate_passages(project, [Passage("他打了球。")], "mfs")
        return [(result.word.pos, result.prediction.sense) for result in tagged]

    rows = [("他[打]球。", "play"), ("我[打]球。", "play"), ("他[打]人。", "hit")]
    importer("instances", [make_instance_row(*row) for row in rows])
    assert predict_senses() == [("", "play")]
    importer(
        "inventory", [{"lemma": "打", "pos": "VERB", "sense": name} for name in ("play", "hit")]
    )
    assert predict_senses() == [("VERB", "play")]


def test_thesaurus_classes_reflect_an_edited_source_id(project, member, importer):
    importer("inventory", [{"lemma": "打", "sense": "Fa01A01="}])
    assert get_thesaurus_classes(project) == {"打": ("Fa", "Fa01")}
    edit_sense(member, project.words.get().senses.get(), "Hh07A01=")
    assert get_thesaurus_classes(project) == {"打": ("Hh", "Hh07")}
