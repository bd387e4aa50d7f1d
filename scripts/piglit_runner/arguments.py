"""Types of command-line arguments."""

import argparse
from pathlib import Path


def absolute(text: str) -> Path:
    """Each test runs in a working folder of its own."""
    return Path(text).resolve()


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)
