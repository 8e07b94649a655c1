"""Corpus counts, association measures and agreement. Imports no Django."""
