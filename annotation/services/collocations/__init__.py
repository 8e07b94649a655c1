"""The collocation dictionary: candidates, judgements, entries, evaluation and export."""
