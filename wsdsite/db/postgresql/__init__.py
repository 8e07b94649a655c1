"""Django's PostgreSQL backend, with SQLite's text semantics."""
