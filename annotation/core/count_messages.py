"""Pluralised count phrases, for messages that contain more than one count."""

from annotation.core.i18n import make_message as _
from annotation.core.i18n import make_plural_message as ngettext


def format_instance_count(count: int) -> str:
    return ngettext("{n:,} instance", "{n:,} instances", count)


def format_word_count(count: int) -> str:
    return ngettext("{n:,} word", "{n:,} words", count)


def format_sense_count(count: int) -> str:
    return ngettext("{n:,} sense", "{n:,} senses", count)


def format_line_count(count: int) -> str:
    return ngettext("{n:,} line", "{n:,} lines", count)


def format_document_count(count: int) -> str:
    return ngettext("{n:,} document", "{n:,} documents", count)


def format_label_count(count: int) -> str:
    return ngettext("{n:,} label", "{n:,} labels", count)


def format_gold_label_count(count: int) -> str:
    return ngettext("{n:,} gold label", "{n:,} gold labels", count)


def format_dictionary_entry_count(count: int) -> str:
    return ngettext("{n:,} dictionary entry", "{n:,} dictionary entries", count)


def format_instance_and_word_counts(instance_count: int, word_count: int) -> str:
    return _(
        "{instances} of {words}",
        instances=format_instance_count(instance_count),
        words=format_word_count(word_count),
    )
