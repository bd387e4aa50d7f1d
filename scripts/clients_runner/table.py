"""Measures what Zink and DXVK offer on each driver, without and with the layer."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Mapping, Sequence

from piglit_runner.zink import Zink

from .client import Command
from .dxvk import Dxvk
from .wine import Wine

NONE = "none"
CRASH = "crash"

Probe = Callable[[Mapping[str, str], Path], str]


@dataclass(frozen=True)
class Driver:
    name: str
    alone: Mapping[str, str]
    with_layer: Mapping[str, str]


def rank(level: str) -> int:
    """Orders OpenGL versions, or feature levels."""
    return int({CRASH: "-1", NONE: "0"}.get(level, re.sub(r"\D", "", level)))


def _feature_level(command: Command, servers: Mapping[str, str]) -> Probe:
    def probe(environment: Mapping[str, str], folder: Path) -> str:
        text, status = command.run(folder, {**environment, **servers})
        match = re.search(r"^feature level (\w+)", text, re.MULTILINE)
        return match[1] if match and status == 0 else CRASH

    return probe


def _print(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows[0], ["-" * width for width in widths], *rows[1:]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")


def print_table(
    drivers: Sequence[Driver], zink: Zink, clients_folder: Path, logs: Path, jobs: int
) -> list[str]:
    """Returns what is wrong. Every client must start on the first driver."""
    wine, dxvk = Wine(clients_folder), Dxvk(clients_folder)
    with wine.servers() as for_wine, dxvk.servers() as for_dxvk, ThreadPoolExecutor(jobs) as pool:
        probes: dict[str, Probe] = {
            "Zink's OpenGL": lambda environment, _: zink.opengl_version(environment) or NONE,
            "DXVK 2.6": _feature_level(wine.feature_level_command(), for_wine),
            "DXVK 3": _feature_level(dxvk.feature_level_command(), for_dxvk),
        }

        def measure(driver: Driver) -> dict[str, tuple[str, str]]:
            return {
                client: (probe(driver.alone, logs / driver.name / client / "alone"),
                         probe(driver.with_layer, logs / driver.name / client / "layer"))
                for client, probe in probes.items()
            }

        measured = list(pool.map(measure, drivers))

    problems = [f"{client} does not start on {drivers[0].name}"
                for client, (alone, _) in measured[0].items() if rank(alone) <= 0]
    rows = [["Driver", *(title for client in probes for title in (client, "with the layer"))]]
    for driver, levels in zip(drivers, measured):
        rows.append([driver.name, *(level for pair in levels.values() for level in pair)])
        problems += (f"on {driver.name}, the layer takes {client} from {alone} to {layered}"
                     for client, (alone, layered) in levels.items() if rank(layered) < rank(alone))
    _print(rows)
    return problems
