"""Views: parse the request, call a service and render a template."""
