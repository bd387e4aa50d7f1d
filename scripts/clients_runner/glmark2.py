"""glmark2's scenes on Zink. Each is traced once and replayed, since it moves with the clock."""

import contextlib
import os
import subprocess
from pathlib import Path
from typing import Iterator

from piglit_runner.display import private_display
from piglit_runner.zink import SetupError

from .client import Client, Command
from .dxvk import picture_difference

SCENES = ("buffer", "buffer:update-method=subdata:interleave=true", "build", "build:use-vbo=false",
          "bump:bump-render=height", "bump:bump-render=normals", "conditionals",
          "desktop:effect=blur", "desktop:effect=shadow", "effect2d", "function", "ideas",
          "jellyfish", "loop", "pulsar", "refract", "shading:shading=cel", "shading:shading=phong",
          "shadow", "terrain", "texture:texture-filter=mipmap")
FRAMES = 3
PICTURES = "pictures.pnm"


class Glmark2(Client):
    name = part = "glmark2"
    # Its shaders are those of OpenGL 2, and it asserts nothing itself.
    is_suite = False

    def tests(self) -> list[str]:
        return list(SCENES)

    def command(self, test: str) -> Command:
        # The pictures take stdout, so validation speaks through a pipe, which it cannot truncate.
        replay = f'glretrace --headless --snapshot-prefix=- "$0" 2>&1 >{PICTURES} | cat'
        return Command(["bash", "-o", "pipefail", "-c", replay, self._trace(test)],
                       {"VK_KHRONOS_VALIDATION_LOG_FILENAME": "/dev/stderr"})

    @contextlib.contextmanager
    def servers(self) -> Iterator[dict[str, str]]:
        with private_display() as display:
            for scene in SCENES:
                self._record(scene, display)
            yield {**display, "LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "zink",
                   "MESA_LOADER_DRIVER_OVERRIDE": "zink"}

    def compare_files(self, native: Path, emulated: Path) -> list[str]:
        one, other = ((run / PICTURES).read_bytes() for run in (native, emulated))
        if one.count(b"P6\n") < FRAMES:
            return [f"fewer than {FRAMES} pictures in {native}"]
        return picture_difference(one, other)

    def _trace(self, scene: str) -> Path:
        return self._folder / f"{scene}.trace"

    def _record(self, scene: str, display: dict[str, str]) -> None:
        if self._trace(scene).exists():
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        traced = subprocess.run(
            ["apitrace", "trace", "--output", self._trace(scene), "glmark2", "--size", "400x300",
             "--benchmark", f"{scene}:nframes={FRAMES}"],
            env={**os.environ, **display, "GALLIUM_DRIVER": "llvmpipe"}, capture_output=True)
        if traced.returncode != 0:
            self._trace(scene).unlink(missing_ok=True)
            raise SetupError(f"could not trace glmark2's {scene}")
