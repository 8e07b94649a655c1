"""Splits, metrics, significance tests, sweeps and signatures. Imports no Django."""
