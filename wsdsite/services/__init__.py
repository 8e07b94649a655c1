"""Queries and rules that span both apps: accounts, setup, health and project overviews."""
