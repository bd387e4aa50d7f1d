"""Takes a seeded sample of the tests that pass natively."""

import hashlib
from typing import Mapping, Sequence

from .suites import Test
from .zink import SetupError, Zink


def sample(
    zink: Zink, tests: Sequence[Test], environment: Mapping[str, str], size: int, seed: int
) -> list[Test]:
    """Runs only as many as it takes to find `size` that pass."""
    # Unlike a shuffle, this order outlasts new versions of Python and of piglit.
    waiting = sorted(tests, key=lambda test: hashlib.sha256(f"{seed} {test}".encode()).digest())
    chosen: list[Test] = []
    while missing := size - len(chosen):
        if missing > len(waiting):
            raise SetupError(f"fewer than {size} of the {len(tests)} tests pass natively")
        outcomes = zink.run_all(waiting[:missing], environment)
        del waiting[:missing]
        chosen += (test for test, outcome in outcomes.items() if outcome.result == "pass")
    return sorted(chosen, key=str)
