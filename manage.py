#!/usr/bin/env python
"""Runs `senseloom` from a checkout. Every Python version must be able to parse this file."""

import sys

REQUIRED_PYTHON = "3.14"

if __name__ == "__main__":
    python_version = ".".join(map(str, sys.version_info[:2]))
    if python_version != REQUIRED_PYTHON:
        sys.exit(
            "Senseloom needs Python " + REQUIRED_PYTHON + ", not " + python_version + ": "
            "use `make run`, and then `.venv/bin/python manage.py`."
        )

    from wsdsite.cli import main

    main()
