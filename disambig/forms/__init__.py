"""Forms of the disambig app."""
