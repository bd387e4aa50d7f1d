"""Collects the SPIR-V that Zink makes, and sends it through `underpass opt`."""

import hashlib
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Mapping, Sequence

from .suites import Test
from .zink import Zink


def collect(
    zink: Zink, tests: Sequence[Test], environment: Mapping[str, str], folder: Path
) -> list[Path]:
    """Writes each distinct module into `folder`, named by its hash."""
    outcomes = zink.run_all(tests, {**environment, "ZINK_DEBUG": "spirv"})
    modules = {module for outcome in outcomes.values() for module in outcome.modules}
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for module in modules:
        paths.append(folder / f"{hashlib.sha256(module).hexdigest()[:16]}.spv")
        paths[-1].write_bytes(module)
    print(f"{len(tests)} tests gave {len(paths)} distinct modules, now in {folder}")
    return sorted(paths)


def _is_valid(spirv_val: Path, module: Path) -> bool:
    command = [str(spirv_val), "--target-env", "vulkan1.3", "--scalar-block-layout", str(module)]
    return subprocess.run(command, capture_output=True).returncode == 0


def _round_trip_fault(underpass: Path, spirv_val: Path, module: Path) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.spv"
        process = subprocess.run(
            [underpass, "opt", module, "-o", output], capture_output=True, text=True
        )
        if process.returncode != 0:
            return f"{module}: exit status {process.returncode}: {process.stderr.strip()}"
        # The same bytes are as valid as they were.
        if output.read_bytes() == module.read_bytes():
            return None
        broken = _is_valid(spirv_val, module) and not _is_valid(spirv_val, output)
        return f"{module}: came back changed" + (" and invalid" if broken else "")


def round_trip(modules: Sequence[Path], underpass: Path, spirv_val: Path, jobs: int) -> list[str]:
    """Prints a summary and returns what is wrong."""
    with ThreadPoolExecutor(jobs) as pool:
        faults = pool.map(lambda module: _round_trip_fault(underpass, spirv_val, module), modules)
        problems = [fault for fault in faults if fault]
    print(f"{len(modules) - len(problems)} of {len(modules)} came back byte for byte")
    return problems
