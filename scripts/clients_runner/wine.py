"""Wine's tests of Direct3D 11 and 9, on DXVK 2.6."""

import contextlib
import os
import re
import subprocess
import tempfile
from typing import Iterator

from piglit_runner.display import private_display
from piglit_runner.zink import SetupError

from .client import Client, Command
from .dxvk import DXVK_SETTINGS


class Wine(Client):
    name = part = "wine"
    _suite = "d3d11"
    _program = "d3d11_test.exe"

    def tests(self) -> list[str]:
        return re.findall(r'is_chosen\("(\w+)"\)', (self._folder / f"{self._suite}.c").read_text())

    def command(self, test: str) -> Command:
        return Command(
            ["wine", self._folder / self._program, self._suite, "--single"],
            # On neither "wine" nor "windows", no failure is excused as theirs.
            {"UNDERPASS_WINE_TEST": test, "WINETEST_PLATFORM": "dxvk"},
        )

    def feature_level_command(self) -> Command:
        return Command(["wine", self._folder / "feature_level.exe"])

    @contextlib.contextmanager
    def servers(self) -> Iterator[dict[str, str]]:
        with private_display() as display, tempfile.TemporaryDirectory() as prefix:
            settings = {
                **display,
                **DXVK_SETTINGS,
                "WINEPREFIX": prefix,
                "WINEDEBUG": "-all",
                # Nothing offers a download, edits the user's menus or waits after a crash.
                "WINEDLLOVERRIDES":
                    "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;d3d9,d3d11,dxgi=n",
            }

            def call(*words: str) -> int:
                return subprocess.run(
                    words, env={**os.environ, **settings}, stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL).returncode

            try:
                if call("wineserver", "--persistent") or call("wine", "wineboot", "--init"):
                    raise SetupError("Wine did not start")
                yield settings
            finally:
                call("wineserver", "--kill")
                call("wineserver", "--wait")


class WineD3d9(Wine):
    name = "d3d9"
    _suite = "visual"
    _program = "d3d9_test.exe"
