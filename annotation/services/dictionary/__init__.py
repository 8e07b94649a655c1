"""Headword entries: loading, searching, editing and drafting them."""
