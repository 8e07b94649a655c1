"""The random, first-sense, most-frequent-sense and Lesk baselines."""

from collections import Counter

from annotation.stats.corpus import Corpus
from annotation.text.model import Sense, Word
from disambig.methods.baselines import FirstSense, MostFrequentSense, RandomSense
from disambig.methods.contract import Example, Resources
from disambig.methods.lesk import Lesk
from tests.support.texts import make_instance

SENSES = [Sense("land", "land beside rivers"), Sense("firm", examples=("The bank lent money.",))]
RESOURCES = Resources({Word("bank"): SENSES}, Corpus("en"))


def predict_senses(method, targets, training=()):
    return [prediction.sense for prediction in method.fit(training, RESOURCES).predict(targets)]


def test_random_baseline_is_approximately_uniform():
    counts = Counter(
        predict_senses(RandomSense(), [make_instance("[bank]", key=f"{n}") for n in range(400)])
    )
    assert 160 < counts["land"] < 240
    assert counts["land"] + counts["firm"] == 400


def test_first_sense_follows_the_inventory():
    assert predict_senses(FirstSense(), [make_instance("money [bank]")]) == ["land"]


def test_most_frequent_sense_backs_off_to_the_first():
    training = [Example(make_instance("[bank]"), (sense,)) for sense in ("land", "firm", "firm")]
    assert predict_senses(MostFrequentSense(), [make_instance("[bank]")], training) == ["firm"]
    assert predict_senses(MostFrequentSense(), [make_instance("[bank]")]) == ["land"]


def test_lesk_matches_lemmas_of_glosses_and_examples():
    targets = [make_instance("bank bank river [bank]"), make_instance("lend/VERB [bank]")]
    assert predict_senses(Lesk(), targets) == ["land", "firm"]
