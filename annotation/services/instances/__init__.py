"""Instances: extraction, spans, listings, history and concordances."""
