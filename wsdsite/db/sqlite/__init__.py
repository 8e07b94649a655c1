"""Django's SQLite backend, with a fair lock for writers."""
