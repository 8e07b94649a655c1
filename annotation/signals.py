"""Signals that the annotation app sends."""

from django.dispatch import Signal

labels_changed = Signal()
"""Sent with `word_ids` inside the transaction that saves labels. Receivers must be fast."""
