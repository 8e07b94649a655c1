"""Migrations of the annotation app.

A released migration is never edited, so the field classes that `0001_initial` of this app and of
`disambig` refer to are bound to their released names here, before any migration is loaded.
"""

from annotation.models import fields

vars(fields).update(
    OrderedField=fields.OrderedJSONField,
    WordedField=fields.TranslatableJSONField,
    WordedTextField=fields.TranslatableTextField,
)
