"""Disambiguation of new text with a method that is fitted on a project."""
