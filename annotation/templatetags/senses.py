"""Template filters for senses, headwords and translatable messages."""

from typing import Any

from django import template
from django.utils.html import format_html

from annotation.core import i18n
from annotation.core.i18n import make_message as _
from annotation.formats import KIND_NAMES
from annotation.models import Sense
from annotation.models.labels import Special
from annotation.text.pos_names import get_pos_name

register = template.Library()
register.filter("pos_name", get_pos_name)
register.filter("listing", i18n.format_list)

# Must match the colour classes in static/css/senses.css and the modulus in static/js/senses.js.
_COLOUR_COUNT = 8


@register.filter
def colour(sense: Sense) -> str:
    return f"colour-{(sense.number - 1) % _COLOUR_COUNT}"


@register.filter
def headword(word: Any, language: str) -> str:
    """Render the lemma and part of speech of `word`, an object or a dict, as HTML."""
    lemma, pos = (word["lemma"], word["pos"]) if isinstance(word, dict) else (word.lemma, word.pos)
    name = format_html(' <small class="pos">{}</small>', get_pos_name(pos)) if pos else ""
    return format_html('<span lang="{}">{}</span>{}', language, lemma, name)


@register.filter
def sentences(parts: list[str]) -> str:
    return i18n.join_sentences(*parts)


@register.filter
def kind_name(kind: str) -> str:
    """Return the display name of an import or export `kind`."""
    return {
        **KIND_NAMES,
        "labels": _("labels"),
        "dictionary": _("dictionary"),
        "project": _("project"),
    }.get(kind, kind)


@register.filter
def special_name(tag: str) -> str:
    return str(Special(tag).label)
