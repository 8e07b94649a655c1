"""Database backends, start-up migration, and transfer between databases."""
