"""The text model and the language analysers. Imports no Django."""
