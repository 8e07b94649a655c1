"""Views that span both apps: accounts, the project list and a project's home page."""
