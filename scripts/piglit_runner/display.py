"""An X server for the programs that need one."""

import contextlib
import subprocess
import tempfile
from typing import Iterator

from .zink import SetupError


@contextlib.contextmanager
def private_display() -> Iterator[dict[str, str]]:
    command = [
        "Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp",
        "-noreset",  # Or it refuses connections for a moment whenever its last client leaves.
        "-extension", "RANDR",  # Its modes have a refresh rate of 0, which DXVK divides by.
    ]
    # It complains of each display number that is taken, on its way to a free one.
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            assert server.stdout
            if not (number := server.stdout.readline().strip()):
                log.seek(0)
                raise SetupError(f"Xvfb did not start: {log.read()}")
            yield {"DISPLAY": f":{number}"}
        finally:
            server.terminate()
