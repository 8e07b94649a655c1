"""Disambiguation methods, their evaluation runs and the dashboards that report them."""
