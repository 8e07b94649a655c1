"""Command-line options for evaluation protocols."""

from argparse import ArgumentParser
from typing import Any


def add_protocol_arguments(parser: ArgumentParser) -> None:
    """Add an option to `parser` for each field of `Protocol`."""
    add = parser.add_argument
    add("--folds", type=int, metavar="N", help="cross-validate over all gold")
    add("--seed", type=int, default=0, metavar="N", help="for folds and ties (default: 0)")
    add("--include-monosemous", action="store_true", help="also score words with one sense")


def get_protocol_options(options: dict[str, Any]) -> dict[str, Any]:
    """Return the items of `options` that are fields of `Protocol`."""
    return {name: options[name] for name in ("folds", "seed", "include_monosemous")}


def add_grain_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grain",
        choices=("fine", "coarse"),
        default="fine",
        help="of the main figures; coarse accepts any sense under the same main sense or class",
    )
