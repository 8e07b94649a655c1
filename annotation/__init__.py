"""Corpora, sense inventories, labels and the collocation dictionary."""
