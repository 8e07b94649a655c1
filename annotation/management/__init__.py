"""Management commands of the annotation app, and their base classes."""
