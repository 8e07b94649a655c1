"""Publish the headword entries of a project."""

from pathlib import Path
from typing import IO

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from annotation.core.garbage_collection import disable_gc
from annotation.formats.dictionary import dmlex, docx, tei_lex0
from annotation.formats.dictionary.html import EntryRenderer
from annotation.models import Member, Project
from annotation.services.dictionary.loading import load_published_dictionary
from annotation.text.dictionary import PublishedDictionary


def write_html(dictionary: PublishedDictionary, file: IO[bytes]) -> None:
    """Write `dictionary` as one searchable page that loads nothing else."""
    renderer, entries = EntryRenderer(dictionary.language, get_language()), dictionary.entries
    context = {
        "dictionary": dictionary,
        "entries": mark_safe("\n".join(map(renderer.render_entry, entries))),
        "reading_index": mark_safe(renderer.render_reading_index(entries)),
        "collocate_index": mark_safe(renderer.render_collocate_index(entries)),
        "styles": _read_static_files("css/published_dictionary.css", "css/entry.css"),
        "script": _read_static_files("js/published_dictionary.js"),
    }
    file.write(render_to_string("dictionary/document.html", context).encode())


WRITERS = {
    "html": write_html,
    "docx": docx.write_dictionary,
    "tei-lex0": tei_lex0.write_dictionary,
    "dmlex": dmlex.write_dictionary,
}


def write_dictionary(
    project: Project, member: Member | None, format: str, status: str, file: IO[bytes]
) -> None:
    """Write the entries with `status`, or all of them, as `member` may see them."""
    with disable_gc():
        WRITERS[format](load_published_dictionary(project, member, status), file)


def _read_static_files(*names: str) -> SafeString:
    return mark_safe("".join(Path(str(finders.find(name))).read_text("utf-8") for name in names))
