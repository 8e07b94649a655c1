"""The simplified Lesk baseline."""

from collections.abc import Sequence

from annotation.core.i18n import make_message as _
from annotation.text.model import Instance, Word
from annotation.text.tags import CONTENT_TAGS
from disambig.methods.contract import TIE_COUNTED_EVIDENCE, TIES_PARAMETER, Method, Prediction
from disambig.methods.sense_words import LemmasByText, build_sense_signature, extract_content_lemmas


class Lesk(Method):
    """Scores each sense by the word overlap between its inventory entry and the sentence."""

    name = "lesk"
    title = _("Simplified Lesk")
    summary = _(
        "Counts the words that the sentence shares with each sense's entry in the inventory."
    )
    score_description = _("A score is the number of words shared with the sense's entry.")
    parameters = (TIES_PARAMETER,)
    baseline = True
    counted_evidence = TIE_COUNTED_EVIDENCE

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        words = {instance.word for instance in instances}
        senses = (sense for word in words for sense in self.resources.senses(word))
        texts = (text for sense in senses for text in (sense.gloss, *sense.examples))
        lemmas = extract_content_lemmas(texts, self.resources.corpus)
        entries = {word: self._collect_entry_words(word, lemmas) for word in words}
        predictions = []
        for instance in instances:
            context = set(instance.get_context_lemmas(CONTENT_TAGS))
            overlaps = {
                sense: context & entry_words
                for sense, entry_words in entries[instance.word].items()
            }
            scores = {sense: float(len(common_words)) for sense, common_words in overlaps.items()}
            overlap = {
                sense: sorted(common_words)
                for sense, common_words in overlaps.items()
                if common_words
            }
            predictions.append(self.choose_top_sense(scores, instance.key, overlap=overlap))
        return predictions

    def _collect_entry_words(self, word: Word, lemmas: LemmasByText) -> dict[str, set[str]]:
        corpus = self.resources.corpus
        entries = {}
        for sense in self.resources.senses(word):
            words = set(build_sense_signature(sense, word, lemmas, corpus))
            words.update(*(lemmas[example] for example in sense.examples))
            entries[sense.id] = words - {corpus.analyser.normalise_lemma(word.lemma)}
        return entries
