"""Runs piglit through Zink on lavapipe, to test Underpass."""

import argparse
import os
import sys
from pathlib import Path

from . import corpus
from .compare import compare
from .suites import SUITES, Test, read_lists, select
from .zink import Layer, SetupError, Zink, find

CHECKOUT = Path(__file__).resolve().parents[2]


def _absolute(text: str) -> Path:
    """Each test runs in a working folder of its own."""
    return Path(text).resolve()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def _parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    option = common.add_argument
    option("--suite", choices=SUITES, default="clip",
           help="the rule that chooses tests and hidden features (default: %(default)s)")
    option("--list", type=Path, action="append", metavar="FILE",
           help="take the tests from FILE, one a line, in place of the rule; may be repeated")
    option("--build", type=_absolute, default=CHECKOUT / "build", metavar="DIR",
           help="Underpass's build folder (default: build in the checkout)")
    option("--mesa-prefix", type=_absolute, default=Path("/usr"), metavar="DIR",
           help="where Mesa, the validation layer and spirv-val are (default: %(default)s)")
    option("--piglit", type=_absolute, metavar="DIR",
           help="piglit's folder (default: the installed package's)")
    option("-j", "--jobs", type=_positive, default=len(os.sched_getaffinity(0)), metavar="N",
           help="tests to run at once (default: %(default)s)")

    parser = argparse.ArgumentParser(prog="scripts/piglit", description=__doc__)
    modes = parser.add_subparsers(required=True)

    mode = modes.add_parser("list", parents=[common], help="print the chosen tests")
    mode.set_defaults(run=_list)

    mode = modes.add_parser(
        "compare", parents=[common],
        help="check that what passes natively passes with the layer over hidden features")
    mode.add_argument("--validate", action="store_true",
                      help="put the validation layer under ours, and fail on errors that ours adds")
    mode.add_argument("--force", action="store_true",
                      help="hide nothing, and force the layer to emulate the suite's features")
    mode.set_defaults(run=_compare)

    mode = modes.add_parser(
        "corpus", parents=[common],
        help="collect Zink's SPIR-V and check that `underpass opt` gives each module back")
    mode.add_argument("folder", type=_absolute, help="where to put the modules")
    mode.add_argument("--collect-only", action="store_true", help="leave out the check")
    mode.set_defaults(run=_corpus)
    return parser.parse_args()


def _min_passed(options: argparse.Namespace, tests: list[Test]) -> int:
    """A rule also finds tests that Zink skips; a list must pass whole."""
    return len(tests) if options.list else SUITES[options.suite].min_passed


def _zink(options: argparse.Namespace) -> Zink:
    return Zink(options.piglit, options.mesa_prefix, options.jobs)


def _list(options: argparse.Namespace, tests: list[Test]) -> list[str]:
    print(*tests, sep="\n")
    return []


def _compare(options: argparse.Namespace, tests: list[Test]) -> list[str]:
    validation = []
    if options.validate:
        folder = options.mesa_prefix / "share/vulkan/explicit_layer.d"
        manifest = find(folder, "VkLayer_khronos_validation.json", "install the validation layer")
        validation.append(Layer("VK_LAYER_KHRONOS_validation", manifest))
    suite = SUITES[options.suite]
    min_passed = _min_passed(options, tests)
    return compare(
        _zink(options), tests, options.build, suite, options.force, validation, min_passed
    )


def _corpus(options: argparse.Namespace, tests: list[Test]) -> list[str]:
    modules = corpus.collect(_zink(options), tests, options.folder)
    # Tests share some shaders, but nowhere near this many.
    if len(modules) <= _min_passed(options, tests) // 4:
        return [f"Zink dumped only {len(modules)} modules"]
    if options.collect_only:
        return []
    underpass = find(options.build / "bin", "underpass", "build the command")
    spirv_val = find(options.mesa_prefix / "bin", "spirv-val", "install SPIRV-Tools")
    return corpus.round_trip(modules, underpass, spirv_val, options.jobs)


def main() -> int:
    options = _parse_arguments()
    try:
        options.piglit = options.piglit or find(Path("/usr/lib"), "*/piglit", "install piglit")
        if options.list:
            tests = read_lists(options.list)
        else:
            tests = select(SUITES[options.suite], options.piglit)
        if not tests:
            raise SetupError("no tests were chosen")
        problems = options.run(options, tests)
    except (SetupError, OSError) as error:
        problems = [str(error)]
    sys.stdout.flush()
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0
