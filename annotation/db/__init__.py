"""Database plumbing: bulk writes, locks, transactions, pagination, triggers and deletion."""
