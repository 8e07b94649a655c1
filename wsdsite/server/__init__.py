"""The web server, the job worker and its supervisor."""
