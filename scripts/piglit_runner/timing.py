"""What whole OpenGL programs pay for emulated stages, in processor time."""

import os
import re
import resource
import subprocess
from pathlib import Path
from typing import Callable, Mapping

from .display import private_display
from .stacks import Stacks
from .suites import SUITES, Test
from .zink import SetupError, Zink

ROUNDS = 3
FOLDER = "tests/spec/arb_tessellation_shader/execution/"
# Their time goes into compiling shaders with many varyings.
TESTS = ("vs-tes-max-in-out-components",
         "variable-indexing/vs-output-array-vec2-index-wr-before-tcs")

Environment = Mapping[str, str]


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _seconds_of_test(zink: Zink, name: str, environment: Environment) -> float:
    before = _seconds_of_children()
    if zink.run(Test((f"{FOLDER}{name}.shader_test",)), environment).result != "pass":
        raise SetupError(f"{name} does not pass")
    return _seconds_of_children() - before


def _seconds_so_far(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _seconds_of_frame(zink: Zink, environment: Environment) -> float:
    """Between glxgears's first two reports, when all is compiled."""
    with subprocess.Popen(["glxgears", "-info"], env={**zink.environment, **environment},
                          stdout=subprocess.PIPE, text=True) as gears:
        try:
            assert gears.stdout
            start = None
            for line in gears.stdout:
                if line.startswith("GL_RENDERER") and "zink" not in line:
                    break
                if report := re.match(r"(\d+) frames", line):
                    if start is not None:
                        return (_seconds_so_far(gears.pid) - start) / int(report[1])
                    start = _seconds_so_far(gears.pid)
            raise SetupError("glxgears does not run on Zink")
        finally:
            gears.kill()


def _print_row(
    name: str, measure: Callable[[Environment], float], baseline: Environment, layered: Environment
) -> None:
    rounds = [(measure(baseline), measure(layered)) for _ in range(ROUNDS)]
    without, under = min(it[0] for it in rounds), min(it[1] for it in rounds)
    print(f"{name:62} baseline {without * 1e3:8.3f} ms, layer {under * 1e3:8.3f} ms:"
          f" {under / without:.3f}x", flush=True)


def print_times(zink: Zink, build: Path) -> None:
    suite = SUITES["tessellation"]
    quiet = {"VK_UNDERPASS_LOG": "error"}
    whole = Stacks(build)
    forced = {**whole.layered(), **quiet, "VK_UNDERPASS_EMULATE": ",".join(suite.emulated)}
    for name in TESTS:
        _print_row(Path(name).name, lambda it: _seconds_of_test(zink, name, it),
                   whole.poor(), forced)
    poor = Stacks(build, suite.hidden)
    with private_display() as display:
        _print_row("a frame of glxgears, on a driver without the stages",
                   lambda it: _seconds_of_frame(zink, {**it, **display, "vblank_mode": "0"}),
                   poor.poor(), {**poor.layered(), **quiet})
