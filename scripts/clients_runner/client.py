"""What a client must provide, and how its programs are run."""

import contextlib
import shutil
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Mapping

TIMEOUT_SECONDS = 600
IDLE_SECONDS = 20

# The validation layer reads this from the working folder.
_VALIDATION_SETTINGS = """\
# An application's own messenger would otherwise silence the log.
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
# With info, it says that it is there.
khronos_validation.report_flags = error,info
# Its cache takes a shader that was valid on one device as valid on all.
khronos_validation.check_shaders_caching = false
"""


def _processor_ticks(process: int) -> int:
    after_name = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    user, system = after_name[11:13]
    return int(user) + int(system)


def _wait(process: subprocess.Popen[bytes]) -> int | None:
    """None if it hangs. Some tests deadlock natively, and need not be given their whole time."""
    ticks = None
    for _ in range(TIMEOUT_SECONDS // IDLE_SECONDS):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(IDLE_SECONDS)
        before, ticks = ticks, _processor_ticks(process.pid)
        if ticks == before:
            break
    return None


@dataclass(frozen=True)
class Command:
    words: list[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)

    def run(self, folder: Path, environment: Mapping[str, str]) -> tuple[str, int | None]:
        """Runs in a new `folder`. Returns its *.log files' text, and its status unless it hung."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "vk_layer_settings.txt").write_text(_VALIDATION_SETTINGS)
        # Not pipes: Wine's desktop process would inherit them, and hold them open.
        with open(folder / "stdout.log", "w") as out, open(folder / "stderr.log", "w") as err:
            with subprocess.Popen(
                self.words, cwd=folder, env={**environment, **self.environment},
                stdin=subprocess.DEVNULL, stdout=out, stderr=err,
            ) as process:
                try:
                    status = _wait(process)
                finally:
                    process.kill()
        logs = sorted(folder.glob("*.log"))
        return "\n".join(log.read_text(errors="replace") for log in logs), status


class Client(ABC):
    """A suite whose tests each run in a process of their own."""

    name: str
    part: str  # In scripts/clients-install.
    is_suite = True  # It counts its assertions, and has shaders that the layer must rewrite.

    def __init__(self, clients_folder: Path) -> None:
        self._clients_folder = clients_folder
        self._folder = clients_folder / self.part

    @abstractmethod
    def tests(self) -> list[str]: ...

    @abstractmethod
    def command(self, test: str) -> Command: ...

    @contextlib.contextmanager
    def servers(self) -> Iterator[dict[str, str]]:
        """Keeps up what the commands talk to, and yields the environment that finds it."""
        yield {}

    def compare_files(self, native: Path, emulated: Path) -> list[str]:
        """Says what differs between the files that two runs left in their folders."""
        return []
