"""Login throttling and API tokens."""
