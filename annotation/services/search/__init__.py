"""Corpus search for a project, and turning its lines into instances, examples and entries."""
