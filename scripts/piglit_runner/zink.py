"""Runs piglit programs through Zink on lavapipe, under a chosen stack of layers."""

import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from .suites import Test

TIMEOUT_SECONDS = 180


class SetupError(Exception):
    """Something that the run needs is missing."""


def find(folder: Path, pattern: str, hint: str) -> Path:
    matches = sorted(folder.glob(pattern))
    if not matches:
        raise SetupError(f"no {pattern} in {folder}: {hint}")
    return matches[0]


@dataclass(frozen=True)
class Layer:
    name: str
    manifest: Path


@dataclass(frozen=True)
class Outcome:
    result: str  # piglit's own (pass, fail, skip, warn), or crash or timeout.
    output: str
    modules: list[bytes]  # What ZINK_DEBUG=spirv dumped.


def layer_environment(layers: Sequence[Layer]) -> dict[str, str]:
    """Enables `layers`, the one nearest the application first."""
    # Old loaders take the order from the path, new ones from the names.
    return {
        "VK_INSTANCE_LAYERS": ":".join(layer.name for layer in layers),
        "VK_LAYER_PATH": ":".join(str(layer.manifest.parent) for layer in layers),
    }


class Zink:
    def __init__(self, piglit: Path, mesa_prefix: Path, jobs: int) -> None:
        self._piglit = piglit
        self._jobs = jobs
        driver = find(mesa_prefix / "share/vulkan/icd.d", "lvp_icd*.json", "install lavapipe")
        self.environment = {
            **os.environ,
            **layer_environment([]),
            "VK_DRIVER_FILES": str(driver),
            "NODEVICE_SELECT": "1",
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "GALLIUM_DRIVER": "zink",
            "MESA_LOADER_DRIVER_OVERRIDE": "zink",
            # So that no run depends on an earlier one.
            "MESA_SHADER_CACHE_DISABLE": "true",
            "__EGL_VENDOR_LIBRARY_FILENAMES": str(
                find(mesa_prefix / "share/glvnd/egl_vendor.d", "*mesa.json", "install Mesa's EGL")
            ),
            "LD_LIBRARY_PATH": str(mesa_prefix / "lib"),
            "PIGLIT_PLATFORM": "surfaceless_egl",
            "PIGLIT_SOURCE_DIR": str(piglit),
        }

    def run(self, test: Test, environment: Mapping[str, str]) -> Outcome:
        with tempfile.TemporaryDirectory() as folder:
            try:
                process = subprocess.run(
                    test.command(self._piglit),
                    cwd=folder,
                    env={**self.environment, **environment},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    timeout=TIMEOUT_SECONDS,
                )
            except subprocess.TimeoutExpired as expired:
                return Outcome("timeout", (expired.output or b"").decode(errors="replace"), [])
            modules = [path.read_bytes() for path in Path(folder).glob("*.spv")]
        output = process.stdout.decode(errors="replace")
        reports = re.findall(r'PIGLIT: (\{"result".*\})', output)
        crashed = process.returncode < 0 or not reports
        return Outcome("crash" if crashed else json.loads(reports[-1])["result"], output, modules)

    def run_aloud(self, test: Test, environment: Mapping[str, str], wrapper: Sequence[str]) -> int:
        """Runs it on our terminal and in our folder, with no time limit. Returns its status."""
        command = [*wrapper, *test.command(self._piglit)]
        return subprocess.run(command, env={**self.environment, **environment}).returncode

    def run_all(self, tests: Sequence[Test], environment: Mapping[str, str]) -> dict[Test, Outcome]:
        with ThreadPoolExecutor(self._jobs) as pool:
            return dict(zip(tests, pool.map(lambda test: self.run(test, environment), tests)))

    def opengl_version(self, environment: Mapping[str, str]) -> str | None:
        """The version that Zink offers; None if Zink does not start."""
        output = self.run(Test(("glinfo",)), environment).output
        match = re.search(r"GL_RENDERER = zink.*\nGL_VERSION = (\d+\.\d+)", output)
        return match[1] if match else None
