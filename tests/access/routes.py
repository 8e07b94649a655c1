"""Enumerate the site's URL patterns."""

from django.urls import URLResolver, get_resolver


def iter_routes(patterns=None, prefix=""):
    """Yield the full route of each of `patterns` (default: the root URLconf), recursively."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from iter_routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)
