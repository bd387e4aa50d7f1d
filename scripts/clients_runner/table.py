"""Measures what Zink and DXVK offer on each driver, and holds `underpass doctor` to that."""

import json
import re
import subprocess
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
DOCTORS_NAMES = {"Zink's OpenGL": "zink", "DXVK 2.6": "dxvk_2_6", "DXVK 3": "dxvk_3"}

Probe = Callable[[Mapping[str, str], Path], str]


@dataclass(frozen=True)
class Driver:
    name: str
    alone: Mapping[str, str]
    with_layer: Mapping[str, str]
    is_shown: bool = True  # Otherwise it only tests the doctor, and only without the layer.


def rank(level: str) -> int:
    """Orders OpenGL versions, or feature levels."""
    return int({CRASH: "-1", NONE: "0"}.get(level, re.sub(r"\D", "", level)))


def _feature_level(command: Command, servers: Mapping[str, str]) -> Probe:
    def probe(environment: Mapping[str, str], folder: Path) -> str:
        text, status = command.run(folder, {**environment, **servers})
        match = re.search(r"^feature level (\w+)", text, re.MULTILINE)
        return match[1] if match and status == 0 else CRASH

    return probe


def _verdicts(underpass: Path, driver: Driver) -> dict[str, tuple[str, str]]:
    report = subprocess.run([underpass, "doctor", "--json"], env=driver.alone, check=True,
                            stdout=subprocess.PIPE).stdout
    clients = json.loads(report)["gpus"][0]["clients"]
    return {title: (clients[key]["alone"] or NONE, clients[key]["with_layer"] or NONE)
            for title, key in DOCTORS_NAMES.items()}


def _print(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows[0], ["-" * width for width in widths], *rows[1:]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")


def print_table(
    drivers: Sequence[Driver], zink: Zink, underpass: Path, clients_folder: Path, logs: Path,
    jobs: int
) -> list[str]:
    """Returns what is wrong. Every client must start on the first driver."""
    wine, dxvk = Wine(clients_folder), Dxvk(clients_folder)
    with wine.servers() as for_wine, dxvk.servers() as for_dxvk, ThreadPoolExecutor(jobs) as pool:
        probes: dict[str, Probe] = {
            "Zink's OpenGL": lambda environment, _: zink.opengl_version(environment) or NONE,
            "DXVK 2.6": _feature_level(wine.feature_level_command(), for_wine),
            "DXVK 3": _feature_level(dxvk.feature_level_command(), for_dxvk),
        }

        def measure(driver: Driver) -> dict[str, list[str]]:
            sides = [("alone", driver.alone), ("layer", driver.with_layer)][:1 + driver.is_shown]
            return {client: [probe(environment, logs / driver.name / client / side)
                             for side, environment in sides]
                    for client, probe in probes.items()}

        measured = list(pool.map(measure, drivers))

    problems = [f"{client} does not start on {drivers[0].name}"
                for client, (alone, _) in measured[0].items() if rank(alone) <= 0]
    rows = [["Driver", *(title for client in probes for title in (client, "with the layer"))]]
    for driver, levels in zip(drivers, measured):
        for client, verdicts in _verdicts(underpass, driver).items():
            problems += (f"on {driver.name}, {client} gives {level} {side}, and doctor says {said}"
                         for side, level, said in zip(("alone", "with the layer"), levels[client],
                                                      verdicts) if level != said)
        if not driver.is_shown:
            continue
        rows.append([driver.name, *(level for pair in levels.values() for level in pair)])
        problems += (f"on {driver.name}, the layer takes {client} from {alone} to {layered}"
                     for client, (alone, layered) in levels.items() if rank(layered) < rank(alone))
    _print(rows)
    print(f"\nDoctor's verdicts were checked on {len(drivers)} drivers.")
    return problems
