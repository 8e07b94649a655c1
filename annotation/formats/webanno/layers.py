"""Choose the layer and feature that hold the senses of a WebAnno document."""

import re
from collections import defaultdict
from collections.abc import Iterable

from annotation.core.i18n import make_message as _
from annotation.formats.source import Source
from annotation.formats.webanno.syntax import Annotation

_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
POS_LAYER = f"{_DKPRO}.lexmorph.type.pos.POS"
LEMMA_LAYER = f"{_DKPRO}.segmentation.type.Lemma"
SENSE_LAYER = "webanno.custom.Sense"
SENSE_FEATURES = ("instance", "lemma", "pos", "provenance", "special", "split", "unsure", "value")
"""The features of `SENSE_LAYER` in an export. `value` is the sense."""

_SENSE_NAME = re.compile(r"sense|synset|wsd|meaning|词义|義項|义项|語義", re.IGNORECASE)
_VALUE_NAME = re.compile(r"value|label|tag|identifier|id|category", re.IGNORECASE)
_AUXILIARY_NAME = re.compile(r"comment|note|remark|confidence|certain|gloss", re.IGNORECASE)
_ENTITY_TYPE = re.compile(r"[A-Z_-]{3,}(?:deriv|part)?")
_NON_SENSE_LAYER = re.compile(r"\.(?:lexmorph|segmentation|syntax|transform|anomaly|coref)\.")


def choose_sense_feature(source: Source, annotations: Iterable[Annotation]) -> tuple[str, str]:
    """Return the layer and the feature of the senses, or two empty strings if there are none.

    `source.columns["sense"]` may name a feature, a layer, or both as `Layer.feature`. Raises
    `Refusal` if several features are equally likely.
    """
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    for annotation in annotations:
        if annotation.layer == SENSE_LAYER or _SENSE_NAME.search(annotation.layer):
            values.setdefault((annotation.layer, "value"), set())
        for feature, value in annotation.features.items():
            values[annotation.layer, feature].add(value)
    if requested := source.columns.get("sense", "").lower():
        candidates = [
            (layer, feature)
            for layer, feature in values
            if f".{layer}.{feature}".lower().endswith(f".{requested}")
            or f".{layer}".lower().endswith(f".{requested}")
        ]
    else:
        candidates = [key for key in values if _can_hold_senses(*key, values[key])]
    ranks = {key: _rank_feature(*key, values[key]) for key in candidates}
    best = [key for key in candidates if ranks[key] == max(ranks.values())]
    if len(best) > 1:
        cause = _(
            "the senses may be in any of: {names}. Name one, as in --column sense={example}.",
            names=[_format_feature(*key) for key in best],
            example=_format_feature(*best[0]),
        )
        raise source.make_error(None, cause)
    if best and not requested and not ranks[best[0]][0]:
        note = _("{name} was read as the senses.", name=_format_feature(*best[0]))
        if note not in source.notes:
            source.notes.append(note)
    return best[0] if best else ("", "")


def _can_hold_senses(layer: str, feature: str, values: set[str]) -> bool:
    is_entity_type = layer.endswith(".NamedEntity") and all(map(_ENTITY_TYPE.fullmatch, values))
    is_export_feature = layer == SENSE_LAYER and feature in SENSE_FEATURES[:-1]
    return not (
        _NON_SENSE_LAYER.search(layer)
        or _AUXILIARY_NAME.search(feature)
        or is_entity_type
        or is_export_feature
    )


def _rank_feature(layer: str, feature: str, values: set[str]) -> tuple[bool, ...]:
    is_sense_feature = bool(_SENSE_NAME.search(feature))
    return (
        is_sense_feature or bool(_SENSE_NAME.search(layer)),
        bool(values),
        is_sense_feature,
        bool(_VALUE_NAME.fullmatch(feature)) and bool(_SENSE_NAME.search(layer)),
    )


def _format_feature(layer: str, feature: str) -> str:
    return f"{layer.rpartition('.')[2]}.{feature}"
