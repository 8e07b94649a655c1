"""Inter-annotator agreement and team progress."""
