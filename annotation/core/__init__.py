"""Infrastructure that imports no Django: messages, hashing, array files, caches, parallelism."""
