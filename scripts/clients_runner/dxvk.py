"""Our own Direct3D 11 example, on DXVK 3 without Wine."""

import contextlib
import struct
from pathlib import Path
from typing import Iterator

from piglit_runner.display import private_display

from .client import Client, Command

# Log only to stderr, and keep nothing from one run for the next.
DXVK_SETTINGS = {"DXVK_LOG_PATH": "none", "DXVK_STATE_CACHE": "0", "DXVK_SHADER_CACHE": "0"}


def picture_difference(native: bytes, emulated: bytes) -> list[str]:
    """Of two PPM files. Interpolation may round a channel the other way."""
    if len(native) != len(emulated):
        return ["the pictures differ in size"]
    wrong = sum(abs(one - other) > 1 for one, other in zip(native, emulated))
    return [f"the pictures differ in {wrong} of their pixels' channels"] if wrong else []


def capture_difference(native: bytes, emulated: bytes) -> list[str]:
    """Of two arrays of floats, which must have the same bits."""
    if len(native) != len(emulated):
        return [f"{len(native)} bytes captured natively, {len(emulated)} with the layer"]
    wrong = [at for at in range(0, len(native), 4) if native[at:at + 4] != emulated[at:at + 4]]
    if not wrong:
        return []
    one, other = (struct.unpack_from("f", data, wrong[0])[0] for data in (native, emulated))
    return [f"{len(wrong)} captured values differ; at byte {wrong[0]}, {one} became {other}"]


class Dxvk(Client):
    name = part = "dxvk"

    def tests(self) -> list[str]:
        return ["tessellation_geometry_clip_stream_output"]

    def command(self, test: str) -> Command:
        return self._command("example", self._folder)

    def feature_level_command(self) -> Command:
        return self._command("feature_level")

    def frame_command(self) -> Command:
        return self._command("frame", self._folder)

    def _command(self, program: str, *arguments: Path) -> Command:
        libraries = self._clients_folder / "dxvk-3/usr/lib/x86_64-linux-gnu"
        # That release's libraries come first, and the chosen Mesa's stay in the path.
        start = 'exec "$0/ld-linux-x86-64.so.2" --library-path "$0:$LD_LIBRARY_PATH" "$@"'
        return Command(["sh", "-c", start, libraries, self._folder / program, *arguments])

    @contextlib.contextmanager
    def servers(self) -> Iterator[dict[str, str]]:
        with private_display() as display:
            yield {**display, **DXVK_SETTINGS, "DXVK_WSI_DRIVER": "SDL2", "SDL_VIDEODRIVER": "x11"}

    def compare_files(self, native: Path, emulated: Path) -> list[str]:
        found = []
        for name, differ in ("picture.ppm", picture_difference), ("capture", capture_difference):
            if missing := [run for run in (native, emulated) if not (run / name).exists()]:
                found.append(f"no {name} in {missing[0]}")
            else:
                found += differ((native / name).read_bytes(), (emulated / name).read_bytes())
        return found
