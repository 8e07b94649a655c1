"""Business logic: all writes, in short transactions, and the queries that views share.

A service takes a user or a member, never a request.
"""
