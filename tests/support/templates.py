"""Detect template lookups of missing attributes, which Django renders as an empty string."""

import logging
from collections.abc import Mapping
from contextlib import contextmanager

from django.template import Context, VariableDoesNotExist

OPTIONAL_ATTRIBUTES = {
    # review/answer.html renders both labels and history items.
    "InstanceHistoryItem.check",
    "InstanceHistoryItem.unsure",
}


def _get_missing_attribute(record):
    """Return "Class.attribute" if the log `record` reports a failed attribute lookup, else None."""
    error = record.exc_info and record.exc_info[1]
    if not isinstance(error, VariableDoesNotExist):
        return None
    name, target = error.params
    # Templates test for absent variables, keys, indexes and objects on purpose.
    is_absent = target is None or (isinstance(target, str) and not target)
    if is_absent or name.isdigit() or isinstance(target, Context | Mapping):
        return None
    return f"{type(target).__name__}.{name}"


@contextmanager
def record_missing_attributes():
    """Yield a set that receives "Class.attribute" for each missing attribute a template reads.

    Django logs failed lookups to `django.template` at DEBUG level. A filter consumes those records,
    so they reach neither the handlers nor `caplog`.
    """
    logger, missing_attributes = logging.getLogger("django.template"), set()

    def filter_record(record):
        attribute = _get_missing_attribute(record)
        if attribute and attribute not in OPTIONAL_ATTRIBUTES:
            missing_attributes.add(attribute)
        return record.levelno > logging.DEBUG

    previous_level, previous_filters = logger.level, logger.filters
    logger.setLevel(logging.DEBUG)
    logger.filters = [filter_record]
    try:
        yield missing_attributes
    finally:
        logger.setLevel(previous_level)
        logger.filters = previous_filters
