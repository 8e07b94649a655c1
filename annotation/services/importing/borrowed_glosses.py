"""Give a wordnet's senses the glosses and relations that another wordnet has for their synsets."""

from collections import defaultdict
from dataclasses import replace

from annotation.core import count_messages
from annotation.core.i18n import make_message as _
from annotation.errors import Refusal
from annotation.models import Project, Sense
from annotation.text import model as text
from annotation.text.synsets import SynsetDescription, match_synsets

type _SensesByWord = dict[text.Word, dict[str, text.Sense]]


def borrow_descriptions(
    project: Project, entries: _SensesByWord, descriptions: list[SynsetDescription]
) -> str:
    """Fill the empty glosses and related words of `entries`, and return a note for the report.

    The matching senses that `project` already has are added to `entries`. Related words are the
    project's own lemmas of the related synsets. Raises `Refusal` if there are no entries at all.
    """
    senses = _load_stored_senses(project)
    for word, senses_by_id in entries.items():
        for sense in senses_by_id.values():
            stored = senses.get((word, sense.id), sense)
            senses[word, sense.id] = replace(
                sense, gloss=sense.gloss or stored.gloss, related=sense.related or stored.related
            )
    ids = {name for sense in senses.values() for name in (sense.id, *sense.aliases)}
    matches = match_synsets(ids, descriptions)
    matched_senses, lemmas_by_synset = [], defaultdict(list)
    for (word, __), sense in senses.items():
        # The interlingual index is the last alias, and the most reliable.
        if synset := next(filter(None, map(matches.get, (*sense.aliases[::-1], sense.id))), None):
            matched_senses.append((word, sense, synset))
            lemmas_by_synset[synset.id].append(word.lemma)
    if not matched_senses and not entries:
        raise Refusal(
            _(
                "This wordnet is not in {language}, and no sense of the project has one of its "
                "synsets. Import it with a wordnet in {language}, or after one.",
                language=project.language,
            )
        )
    changed_count = 0
    for word, sense, synset in matched_senses:
        lemmas = (
            lemma for other in synset.related_ids for lemma in lemmas_by_synset.get(other, ())
        )
        related = tuple(lemma for lemma in dict.fromkeys(lemmas) if lemma != word.lemma)
        described = replace(
            sense, gloss=sense.gloss or synset.gloss, related=sense.related or related
        )
        if described != sense:
            entries.setdefault(word, {})[sense.id] = described
            changed_count += 1
    return _(
        "Took the glosses or related words of {senses} from the wordnet in another language.",
        senses=count_messages.format_sense_count(changed_count),
    )


def _load_stored_senses(project: Project) -> dict[tuple[text.Word, str], text.Sense]:
    rows = Sense.objects.filter(word__project=project.pk or 0, retired=False).values_list(
        "word__lemma", "word__pos", "source_id", "gloss", "related", "aliases"
    )
    return {
        (text.Word(lemma, pos), source_id): text.Sense(
            source_id, gloss, related=tuple(related), aliases=tuple(aliases)
        )
        for lemma, pos, source_id, gloss, related, aliases in rows.iterator()
    }
