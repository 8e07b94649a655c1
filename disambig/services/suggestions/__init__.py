"""Suggestions, label issues and sense induction for a project's instances."""
