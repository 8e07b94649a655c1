"""Corpus queries in plain text and CQL, matched on the arrays of the shards."""
