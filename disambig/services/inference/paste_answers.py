"""Prepare the stored predictions of a submitted text for display."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from annotation.core.i18n import make_message as _
from annotation.db.bulk import iter_chunks
from annotation.models import Project, Sense
from annotation.text.model import Word, fold_lemma
from disambig.methods import METHODS
from disambig.methods.contract import Fallback
from disambig.models import Paste
from disambig.services.feature_names import translate_features

_LOW_CONFIDENCE_THRESHOLD = 0.7
_FALLBACK_DESCRIPTIONS = {
    Fallback.TIE: _("Several senses tie for the top score, so the choice among them is arbitrary."),
    Fallback.FIRST_SENSE: _(
        "Nothing in the context supports this sense. It is only the first in the inventory."
    ),
    Fallback.RANDOM: _("This sense was drawn at random."),
    Fallback.LABELS_ONLY: _(
        "Nothing in the context supports this sense. The word's labels alone chose it."
    ),
}


def iter_display_answers(project: Project, paste: Paste) -> Iterator[dict[str, Any]]:
    """Yield each answer of `paste`, with the preceding text and its `Sense` rows."""
    answers = paste.answers or []
    senses: dict[Word, dict[str, Sense]] = defaultdict(dict)
    for keys in iter_chunks({fold_lemma(answer["lemma"]) for answer in answers}):
        active_senses = Sense.objects.filter(
            word__project=project, word__key__in=keys, retired=False
        )
        for sense in active_senses.select_related("word"):
            senses[sense.word.to_text_model()][sense.source_id] = sense
    method = METHODS.get(paste.method)
    previous_end = 0
    for answer in answers:
        word_senses = senses[Word(answer["lemma"], answer["pos"])]
        scores = answer["scores"]
        evidence = answer["evidence"]
        confidence = answer["confidence"]
        ranked = sorted(word_senses, key=lambda name: (name not in scores, -scores.get(name, 0)))
        yield answer | {
            "before": paste.text[previous_end : answer["start"]],
            "surface": paste.text[answer["start"] : answer["end"]],
            "sense": word_senses.get(answer["sense"]),
            "unsure": confidence is not None and confidence < _LOW_CONFIDENCE_THRESHOLD,
            # An answer that release 0.1.0 stored has no "fallback".
            "fallback_description": _FALLBACK_DESCRIPTIONS.get(answer.get("fallback")),
            "score_description": method.score_description if method else "",
            "options": [(word_senses[name], scores.get(name)) for name in ranked],
            "examples": [
                example
                | {
                    "senses": [
                        word_senses[id_] for id_ in example.get("senses", ()) if id_ in word_senses
                    ]
                }
                for example in evidence.get("examples", ())
            ],
            "features": translate_features(
                evidence.get("features", ()), evidence.get("by", paste.method)
            ),
            "shared": evidence.get("overlap", {}).get(answer["sense"]),
        }
        previous_end = answer["end"]
