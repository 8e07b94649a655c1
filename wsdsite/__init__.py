"""The Django project: settings, root URLs, accounts, the server and the demo data."""
