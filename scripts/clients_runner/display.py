"""An X server for the clients that need one."""

import contextlib
import subprocess
from typing import Iterator

from piglit_runner.zink import SetupError


@contextlib.contextmanager
def private_display() -> Iterator[dict[str, str]]:
    command = [
        "Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp",
        "-noreset",  # Or it refuses connections for a moment whenever its last client leaves.
        "-extension", "RANDR",  # Its modes have a refresh rate of 0, which DXVK divides by.
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            if not (number := server.stdout.readline().strip()):
                raise SetupError("Xvfb did not start")
            yield {"DISPLAY": f":{number}"}
        finally:
            server.terminate()
