"""Projects and their members: creation, names, soft deletion and purging."""
