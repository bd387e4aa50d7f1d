"""Runs real clients natively on lavapipe, and again under Underpass on a poorer driver.

It installs what it needs with scripts/clients-install, whose --help names the folders.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Callable

from piglit_runner.arguments import absolute, positive
from piglit_runner.stacks import CHECKOUT, EMULATED_ITEMS, PROFILES, Stacks, validation_layer
from piglit_runner.zink import SetupError, Zink, find, layer_environment

from .client import Client
from .compare import compare
from .dxvk import Dxvk
from .glmark2 import Glmark2
from .table import NONE, Driver, print_table
from .timing import print_frame_times
from .vkd3d import Vkd3d
from .wine import Wine, WineD3d9

CLIENTS: dict[str, Callable[[Path], Client]] = {
    "vkd3d": Vkd3d, "wine": Wine, "d3d9": WineD3d9, "dxvk": Dxvk, "glmark2": Glmark2}
STEPS = (*CLIENTS, "table", "time")
TIMED_PROFILES = ("panvk-g610", "arm-g715-r54", "arm-g57-r49")
HIDDEN = ("clip_distance", "cull_distance", "geometry", "tessellation")
# Each of these is hidden by itself too, to check that the doctor knows who needs it.
SINGLY_HIDDEN = (*EMULATED_ITEMS, "multi_viewport", "sample_rate_shading", "demote",
                 "device_addresses", "divisor_ext", "small_groups")
QUICK = "geometry|layer|tessellation|hull|clip|stream_output|so_statistics|viewports"


def _folder(variable: str, default: str) -> Path:
    return absolute(os.environ.get(variable) or str(CHECKOUT / default))


CLIENTS_FOLDER = _folder("UNDERPASS_CLIENTS_DIR", "build-clients")


def _step(text: str) -> str:
    # With `choices`, argparse would refuse an empty list.
    if text not in STEPS:
        raise argparse.ArgumentTypeError(f"'{text}' is none of {', '.join(STEPS)}")
    return text


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is no regular expression: {error}")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/clients", description=__doc__)
    option = parser.add_argument
    option("steps", nargs="*", type=_step, metavar="STEP",
           help="vkd3d (its own tests), wine and d3d9 (Wine's tests of Direct3D 11 and 9, on DXVK"
                " 2.6), dxvk (our example on DXVK 3), glmark2 (on Zink), table (what Zink and DXVK"
                " offer on each driver) or time (a frame on DXVK 3); all by default")
    choice = parser.add_mutually_exclusive_group().add_argument
    choice("--filter", type=_pattern, default="", metavar="REGEX",
           help="run only the tests whose names hold a match")
    choice("--quick", dest="filter", action="store_const", const=QUICK,
           help="run only the tests of geometry, tessellation, clipping and stream output")
    option("--profile", choices=PROFILES,
           help="play this driver, in place of hiding the distances and both stages")
    option("--build", type=absolute, metavar="DIR",
           help="a finished build of Underpass (default: bring scripts/test's up to date)")
    option("--mesa-prefix", type=absolute, metavar="DIR",
           help="where Mesa and the validation layer are (default: install conda-forge's)")
    option("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
           help="tests to run at once (default: %(default)s)")
    return parser.parse_intermixed_args()


def _install(*parts: str) -> None:
    if subprocess.run([CHECKOUT / "scripts/clients-install", *parts]).returncode != 0:
        raise SetupError(f"could not install {', '.join(parts)}")


def _on_lavapipe(mesa_prefix: Path) -> dict[str, str]:
    driver = find(mesa_prefix / "share/vulkan/icd.d", "lvp_icd*.json", "install lavapipe")
    return {
        **os.environ,
        **layer_environment([]),
        "VK_DRIVER_FILES": str(driver),
        "NODEVICE_SELECT": "1",
        "LD_LIBRARY_PATH": str(mesa_prefix / "lib"),
        # Each test is a new process, and many have the same shaders.
        "MESA_SHADER_CACHE_DIR": str(CLIENTS_FOLDER / "shader-cache"),
    }


def _compare(client: Client, options: argparse.Namespace) -> list[str]:
    _install(client.part)
    tests = [test for test in client.tests() if re.search(options.filter, test)]
    if not tests:
        return [f"{client.name}: no test's name matches '{options.filter}'"]
    stacks = Stacks(options.build, () if options.profile else HIDDEN, options.profile,
                    [validation_layer(options.mesa_prefix)])
    base = _on_lavapipe(options.mesa_prefix)
    logs = CLIENTS_FOLDER / "logs" / (options.profile or "lavapipe") / client.name
    return compare(client, tests, {**base, **stacks.reference()}, {**base, **stacks.layered()},
                   logs, options.jobs)


def _table(options: argparse.Namespace) -> list[str]:
    _install("zink", "wine", "dxvk")
    lavapipe = _on_lavapipe(options.mesa_prefix)
    manifest = find(Path("/usr/lib"), "chromium*/vk_swiftshader_icd.json", "install SwiftShader")
    swiftshader = {**lavapipe, "VK_DRIVER_FILES": str(manifest)}

    def driver(
        name: str, base: dict[str, str], hidden: tuple[str, ...] = (), profile: str | None = None
    ) -> Driver:
        stacks = Stacks(options.build, hidden, profile)
        return Driver(name, {**base, **stacks.poor()}, {**base, **stacks.layered()})

    profiles = [options.profile] if options.profile else PROFILES
    drivers = [
        driver("lavapipe", lavapipe),
        driver("poor lavapipe", lavapipe, HIDDEN),
        *(driver(profile, lavapipe, profile=profile) for profile in profiles),
        driver("SwiftShader", swiftshader),
        *(replace(driver(f"lavapipe without {item}", lavapipe, (item,)), is_shown=False)
          for item in SINGLY_HIDDEN),
    ]
    piglit = find(Path("/usr/lib"), "*/piglit", "install piglit")
    zink = Zink(piglit, options.mesa_prefix, options.jobs)
    problems = print_table(drivers, zink, options.build / "bin/underpass", CLIENTS_FOLDER,
                           CLIENTS_FOLDER / "logs/table", options.jobs)
    # Current Zink needs more than SwiftShader has.
    older = Zink(piglit, Path("/usr"), options.jobs)
    on_it = driver("SwiftShader", {"VK_DRIVER_FILES": str(manifest)})
    alone, layered = (older.opengl_version(it) or NONE for it in (on_it.alone, on_it.with_layer))
    print(f"\nThe system's Zink on SwiftShader: OpenGL {alone}, and {layered} with the layer")
    return problems


def _time(options: argparse.Namespace) -> None:
    _install("dxvk")
    base = _on_lavapipe(options.mesa_prefix)
    for profile in [options.profile] if options.profile else TIMED_PROFILES:
        stacks = Stacks(options.build, profile=profile)
        # Being lax is the test driver's own work.
        layered = {**stacks.layered(), "VK_UNDERPASS_LOG": "error",
                   "UNDERPASS_TEST_KEEP": "lax_access"}
        print_frame_times(profile, Dxvk(CLIENTS_FOLDER), {**base, **stacks.reference()},
                          {**base, **layered}, CLIENTS_FOLDER / "logs/time")


def main() -> int:
    options = _parse_arguments()
    problems = []
    try:
        if not options.build:
            _install("layer")
            options.build = _folder("UNDERPASS_BUILD_DIR", "build")
        if not options.mesa_prefix:
            _install("mesa")
            options.mesa_prefix = _folder("UNDERPASS_TOOLCHAIN_DIR", "build-toolchain")
        for step in options.steps or STEPS:
            if step in CLIENTS:
                problems += _compare(CLIENTS[step](CLIENTS_FOLDER), options)
            elif step == "table":
                problems += _table(options)
            else:
                _time(options)
    except (SetupError, OSError) as error:
        problems.append(str(error))
    sys.stdout.flush()
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0
