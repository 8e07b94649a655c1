"""The HTTP API of the annotation app. It calls the same services as the views."""
