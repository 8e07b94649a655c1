"""Readers of formatted documents. Each file is one passage, and no linked resource is opened."""
