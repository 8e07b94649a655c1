"""Annotation plans, and the assignment of instances to members."""
