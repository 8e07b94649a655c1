"""Entry point for `python -m wsdsite`."""

from wsdsite.cli import main

if __name__ == "__main__":
    main()
