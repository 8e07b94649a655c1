"""Migrations of the disambig app."""

import annotation.migrations  # binds the released names of the field classes
