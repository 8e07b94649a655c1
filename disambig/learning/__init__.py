"""Numerical code shared by `features`, `encoder`, `auto` and sense induction. Imports no Django."""
