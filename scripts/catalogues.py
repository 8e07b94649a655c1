"""Update the translations: `python -m scripts.catalogues [python] [templates] [scripts]`.

Extracts marked messages into the .po files, compiles them, and lists the untranslated ones. The
compiled files are committed, so that neither a clone nor a wheel needs gettext or Babel.
"""

import io
import json
import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation import to_locale
from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
LANGUAGES = ("zh-hans", "ja")
KEYWORDS = DEFAULT_KEYWORDS | {"make_message": None, "make_plural_message": (1, 2)}
HEADER = """\
# The translations are model-made. After a change, run: python -m scripts.catalogues
msgid ""
msgstr ""
"Language: {0.locale}\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: {0.plural_forms}\\n"

"""
# A fixed date makes the compiled files reproducible.
FIXED_DATE = datetime(2000, 1, 1, tzinfo=UTC)


def get_plural_forms(text):
    """Return `text`, a string or a sequence of plural forms, as a tuple."""
    return (text,) if isinstance(text, str) else tuple(text)


def get_messages(catalog):
    """Return the messages of `catalog`, excluding its header."""
    return [message for message in catalog if message.id]


def extract_marked_messages(path):
    source = path.read_text("utf-8")
    if path.suffix == ".html":
        # The output of `templatize` is valid Python only line by line, so strip its indentation.
        source = re.sub(r"(?m)^[ \t]+", "", templatize(source))
    method = "javascript" if path.suffix == ".js" else "python"
    options = {"parse_template_string": True, "jsx": False}
    return extract(method, io.BytesIO(source.encode()), KEYWORDS, (), options)


@dataclass(frozen=True)
class TranslationCatalogue:
    """One gettext domain: its source file patterns, and its .po and compiled files."""

    patterns: tuple[str, ...]
    path_template: str

    def list_source_files(self):
        paths = {path for pattern in self.patterns for path in ROOT.glob(pattern)}
        return sorted(paths - set(map(self.get_compiled_path, LANGUAGES)))

    def extract_messages(self):
        extracted = Catalog()
        for path in self.list_source_files():
            for _, text, _, context in extract_marked_messages(path):
                extracted.add(
                    text, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=context
                )
        return extracted

    def get_po_path(self, language):
        return ROOT / "wsdsite/locale" / self.path_template.format(to_locale(language))

    def read_po_file(self, language):
        stored = (
            self.get_po_path(language).read_bytes() if self.get_po_path(language).exists() else b""
        )
        return pofile.read_po(io.BytesIO(stored), abort_invalid=True)

    def merge_translations(self, extracted, language):
        """Return the `extracted` messages with the translations in the .po file for `language`."""
        existing = self.read_po_file(language)
        merged = Catalog(to_locale(language), creation_date=FIXED_DATE, revision_date=FIXED_DATE)
        for message in get_messages(extracted):
            existing_message = existing.get(message.id, message.context)
            strings = (
                get_plural_forms(existing_message.string)
                if existing_message
                else ("",) * merged.num_plurals
            )
            string = strings if message.pluralizable else strings[0]
            merged.add(message.id, string, message.locations[:1], context=message.context)
        return merged

    def write_files(self, catalog, language):
        body = io.BytesIO()
        pofile.write_po(body, catalog, width=0, omit_header=True, include_lineno=False)
        text = HEADER.format(catalog).encode() + body.getvalue()
        self.get_po_path(language).parent.mkdir(parents=True, exist_ok=True)
        self.get_po_path(language).write_bytes(text.rstrip() + b"\n")
        self.get_compiled_path(language).write_bytes(self.compile_catalog(catalog))

    def get_compiled_path(self, language):
        return self.get_po_path(language).with_suffix(".mo")

    def compile_catalog(self, catalog):
        compiled = io.BytesIO()
        mofile.write_mo(compiled, catalog)
        return compiled.getvalue()


class ScriptCatalogue(TranslationCatalogue):
    """A catalogue that compiles to a cacheable static file, read by static/js/i18n.js."""

    def get_compiled_path(self, language):
        return ROOT / f"static/js/translations/{language}.js"

    def compile_catalog(self, catalog):
        table = {
            get_plural_forms(message.id)[0]: get_plural_forms(message.string)[0]
            for message in get_messages(catalog)
        }
        body = json.dumps(table, ensure_ascii=False, indent=0)
        return f"// Made by python -m scripts.catalogues\nwindow.translations = {body};\n".encode()


CATALOGUES = {
    "python": TranslationCatalogue(
        ("annotation/**/*.py", "disambig/**/*.py", "wsdsite/**/*.py"), "{}/LC_MESSAGES/python.po"
    ),
    "templates": TranslationCatalogue(("templates/**/*.html",), "pages/{}/LC_MESSAGES/django.po"),
    "scripts": ScriptCatalogue(("static/js/**/*.js",), "pages/{}/LC_MESSAGES/djangojs.po"),
}


def find_untranslated(catalog):
    """Return the messages of `catalog` that lack a translation of any plural form."""
    return [
        message for message in get_messages(catalog) if not all(get_plural_forms(message.string))
    ]


def main(names):
    untranslated_count = 0
    for name in names or CATALOGUES:
        catalogue = CATALOGUES[name]
        extracted = catalogue.extract_messages()
        for language in LANGUAGES:
            catalog = catalogue.merge_translations(extracted, language)
            catalogue.write_files(catalog, language)
            po_path = catalogue.get_po_path(language).relative_to(ROOT)
            for message in find_untranslated(catalog):
                print(f"{po_path}: {get_plural_forms(message.id)[0]}")
                untranslated_count += 1
    print(f"{untranslated_count} untranslated")
    return bool(untranslated_count)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
