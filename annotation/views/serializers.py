"""Serialise words, senses and instances for the labelling scripts in the browser."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from django.http import HttpResponse

from annotation.models import Instance, Member, Sense
from annotation.services.corpus.opaque_ids import MemberIdCodec
from annotation.services.corpus.sense_groups import group_senses
from annotation.services.instances import display
from annotation.services.permissions import can_view_all_gold
from annotation.text.model import ConcordanceLine
from annotation.text.pos_names import get_pos_name

_MAX_SYNONYMS = 12
_MAX_EXAMPLES = 2


def make_json_response(data: object) -> HttpResponse:
    """Return `data` as JSON, faster than `JsonResponse` and half its size for CJK text."""
    content = orjson.dumps(data, default=list, option=orjson.OPT_NON_STR_KEYS)
    return HttpResponse(content, "application/json")


def serialise_words(word_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    """Return each word with its unretired senses, by word id."""
    return {
        word.pk: {
            "lemma": word.lemma,
            "pos": word.pos,
            "posName": get_pos_name(word.pos),
            "guidelines": word.guidelines,
            "senses": [
                _serialise_sense(sense, group.name, depth)
                for group in group_senses(senses)
                for sense, depth in group.senses
            ],
        }
        for word, senses in display.load_offered_senses(word_ids).items()
    }


def _serialise_sense(sense: Sense, group_name: str, depth: int) -> dict[str, Any]:
    return {
        "id": sense.pk,
        "number": sense.number,
        "name": sense.source_id,
        "gloss": sense.gloss,
        "synonyms": (sense.synonyms or sense.related)[:_MAX_SYNONYMS],
        "examples": sense.examples[:_MAX_EXAMPLES],
        "group": group_name,
        "subclasses": sense.classes[1:],
        "depth": depth,
    }


def truncate_context(line: ConcordanceLine, max_length: int) -> ConcordanceLine:
    """Return `line` with each side of its context cut to `max_length` characters."""
    left, target, right = line
    return ConcordanceLine(left[-max_length:], target, right[:max_length])


def serialise_instances(
    member: Member, instances: Sequence[Instance | display.DisplayInstance], with_gold: bool = True
) -> list[dict[str, Any]]:
    """Return each instance with the answer of `member`, and its visible suggestion and gold."""
    encode_id = MemberIdCodec(member).encode_id
    items: dict[int, dict[str, Any]] = {
        instance.pk: {"id": encode_id(instance.pk), "word": instance.word_id}
        for instance in instances
    }
    ids = list(items)
    for pk in display.load_skipped_ids(member, ids):
        items[pk]["answer"] = {"senses": [], "skipped": True}
    for pk, label in display.load_own_labels(member, ids).items():
        items[pk]["answer"] = label._asdict()
    for pk, suggestion in display.load_suggestions(member, ids).items():
        items[pk]["suggestion"] = suggestion._asdict()
    if with_gold and can_view_all_gold(member):
        answered_ids = {pk for pk, item in items.items() if "answer" in item}
        for gold in display.load_gold(member, ids, answered_ids):
            items[gold.pk]["gold"] = {
                "senses": gold.senses,
                "special": gold.special,
                "source": str(gold.get_source_display()).lower(),
            }
        for instance in instances:
            if instance.state == Instance.State.CONFLICT:
                items[instance.pk]["conflict"] = True
    return list(items.values())
