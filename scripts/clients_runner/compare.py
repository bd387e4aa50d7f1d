"""Runs a client's tests natively and under the layer, and reports those that do worse."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Mapping, Sequence

from . import outcome
from .client import Client
from .outcome import Outcome

REGRESSIONS_SHOWN = 8


def _tally(outcomes: Sequence[Outcome]) -> str:
    return (
        f"{sum(one.executed for one in outcomes)} assertions,"
        f" {sum(one.failures.total() for one in outcomes)} failed;"
        f" {sum(one.skips.total() for one in outcomes)} skips;"
        f" {sum(one.ending != 'finished' for one in outcomes)} tests crashed or hung"
    )


def compare(
    client: Client,
    tests: Sequence[str],
    natively: Mapping[str, str],
    with_layer: Mapping[str, str],
    logs: Path,
    jobs: int,
) -> list[str]:
    """Prints a summary and returns what is wrong."""
    start = time.monotonic()
    print(f"== {client.name}: {len(tests)} tests, with logs in {logs}", flush=True)
    problems, natives, emulateds = [], [], []
    with client.servers() as servers, ThreadPoolExecutor(jobs) as pool:

        def run(test: str, side: str, environment: Mapping[str, str]) -> Outcome:
            folder = logs / test / side
            text, status = client.command(test).run(folder, {**environment, **servers})
            return outcome.read(text, status, client.is_suite)

        def run_both(test: str) -> tuple[Outcome, Outcome]:
            return run(test, "native", natively), run(test, "emulated", with_layer)

        for test, (native, emulated) in zip(tests, pool.map(run_both, tests)):
            natives.append(native)
            emulateds.append(emulated)
            if native.ending != "finished":
                print(f"{test}: {native.ending} natively, so only its start is compared")
            found = outcome.regressions(native, emulated)
            found += client.compare_files(logs / test / "native", logs / test / "emulated")
            if found:
                problems.append(f"{client.name}: {test} fails the comparison")
                if len(found) > REGRESSIONS_SHOWN:
                    found[REGRESSIONS_SHOWN:] = [f"and {len(found) - REGRESSIONS_SHOWN} more"]
                print(f"{test}:", *found, sep="\n    ", flush=True)

    rewriting = sum(one.rewritten for one in emulateds)
    if rewriting == 0 and client.is_suite:
        problems.append(f"{client.name}: the layer rewrote nothing, so this says nothing about it")
    if not any(one.validated for one in emulateds):
        problems.append(f"{client.name}: the validation layer did not start")
    print(f"the layer rewrote shaders in {rewriting}")
    print(f"natively:       {_tally(natives)}")
    print(f"with the layer: {_tally(emulateds)}")
    print(f"== {client.name}: {time.monotonic() - start:.0f} s", flush=True)
    return problems
