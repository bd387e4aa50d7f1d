"""Runs piglit through Zink on lavapipe, to test Underpass."""

import argparse
import os
import shlex
import signal
import sys
from pathlib import Path

from . import corpus
from .arguments import absolute, positive
from .compare import compare, under_layer
from .sample import sample
from .stacks import CHECKOUT, PROFILES, Stacks, validation_layer
from .suites import SUITES, Test, read_lists, select
from .timing import print_times
from .zink import SetupError, Zink, find


def _parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    option = common.add_argument
    option("--suite", choices=SUITES, default="clip",
           help="the rule that chooses tests and hidden features (default: %(default)s)")
    option("--profile", choices=PROFILES,
           help="play this driver, in place of hiding the suite's features")
    option("--build", type=absolute, default=CHECKOUT / "build", metavar="DIR",
           help="Underpass's build folder (default: build in the checkout)")
    option("--mesa-prefix", type=absolute, default=Path("/usr"), metavar="DIR",
           help="where Mesa, the validation layer and spirv-val are (default: %(default)s)")
    option("--piglit", type=absolute, metavar="DIR",
           help="piglit's folder (default: the installed package's)")

    choice = argparse.ArgumentParser(add_help=False)
    option = choice.add_argument
    option("--list", type=Path, action="append", metavar="FILE",
           help="take the tests from FILE, one a line, in place of the rule; may be repeated")
    option("--generated", action=argparse.BooleanOptionalAction,
           help="keep only the tests under generated_tests/, or only the others")
    option("--sample", type=positive, metavar="N",
           help="keep a random N of the tests that pass natively")
    option("--seed", type=int, default=0, metavar="S",
           help="which sample to take (default: %(default)s)")
    option("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
           help="tests to run at once (default: %(default)s)")

    stack = argparse.ArgumentParser(add_help=False)
    option = stack.add_argument
    option("--validate", action="store_true",
           help="put the validation layer under ours; a comparison fails on errors that ours adds")
    option("--force", action="store_true",
           help="hide nothing, and force the layer to emulate the suite's features")

    parser = argparse.ArgumentParser(prog="scripts/piglit", description=__doc__)
    modes = parser.add_subparsers(required=True)

    mode = modes.add_parser("list", parents=[common, choice], help="print the chosen tests")
    mode.set_defaults(run=_list)

    mode = modes.add_parser(
        "compare", parents=[common, choice, stack],
        help="check that what passes natively passes with the layer over hidden features")
    mode.set_defaults(run=_compare)

    mode = modes.add_parser(
        "run", parents=[common, stack], help="run one test under the layer, and show its output")
    mode.add_argument("--native", action="store_true", help="run the reference, without the layer")
    mode.add_argument("--wrap", type=shlex.split, default=[], metavar="COMMAND",
                      help="start the test with COMMAND, such as 'gdb --args'")
    mode.add_argument("test", help="a .shader_test path under piglit's folder, or a program's name")
    mode.add_argument("arguments", nargs=argparse.REMAINDER, help="the test's own")
    mode.set_defaults(run=_run, jobs=1)

    mode = modes.add_parser(
        "corpus", parents=[common, choice],
        help="collect Zink's SPIR-V and check that `underpass opt` gives each module back")
    mode.add_argument("folder", type=absolute, help="where to put the modules")
    mode.add_argument("--collect-only", action="store_true", help="leave out the check")
    mode.set_defaults(run=_corpus)

    mode = modes.add_parser(
        "time", parents=[common], help="measure two tests and glxgears with emulated stages")
    mode.set_defaults(run=_time, jobs=1)
    return parser.parse_args()


def _min_passed(options: argparse.Namespace, tests: list[Test]) -> int:
    """A rule also finds tests that Zink skips; a list or a sample must pass whole."""
    if options.profile and not options.sample:
        return 1  # Rules and lists are made for OpenGL 4.6.
    if options.list or options.sample:
        return len(tests)
    return SUITES[options.suite].min_passed if options.generated is None else len(tests) // 2


def _zink(options: argparse.Namespace) -> Zink:
    return Zink(options.piglit, options.mesa_prefix, options.jobs)


def _natively(options: argparse.Namespace) -> dict[str, str]:
    return Stacks(options.build, profile=options.profile).reference()


def _tests(options: argparse.Namespace) -> list[Test]:
    if options.list:
        tests = read_lists(options.list)
    else:
        tests = select(SUITES[options.suite], options.piglit)
    if options.generated is not None:
        tests = [test for test in tests if test.is_generated == options.generated]
    if not tests:
        raise SetupError("no tests were chosen")
    if not options.sample:
        return tests
    return sample(_zink(options), tests, _natively(options), options.sample, options.seed)


def _stacks(options: argparse.Namespace) -> Stacks:
    hidden = () if options.profile or options.force else SUITES[options.suite].hidden
    validation = [validation_layer(options.mesa_prefix)] if options.validate else []
    return Stacks(options.build, hidden, options.profile, validation)


def _list(options: argparse.Namespace) -> list[str]:
    print(*_tests(options), sep="\n")
    return []


def _compare(options: argparse.Namespace) -> list[str]:
    stacks = _stacks(options)
    tests = _tests(options)
    suite = SUITES[options.suite]
    return compare(_zink(options), tests, stacks, suite, options.force, _min_passed(options, tests))


def _run(options: argparse.Namespace) -> list[str]:
    if options.native:
        environment = _stacks(options).reference()
    else:
        environment = under_layer(_stacks(options), SUITES[options.suite], options.force)
    test = Test((options.test, *options.arguments))
    status = _zink(options).run_aloud(test, environment, options.wrap)
    if status < 0:
        return [f"{test}: {signal.strsignal(-status)}"]
    return [f"{test}: exit status {status}"] if status else []


def _corpus(options: argparse.Namespace) -> list[str]:
    tests = _tests(options)
    modules = corpus.collect(_zink(options), tests, _natively(options), options.folder)
    # Tests share some shaders, but nowhere near this many.
    if len(modules) <= _min_passed(options, tests) // 4:
        return [f"Zink dumped only {len(modules)} modules"]
    if options.collect_only:
        return []
    underpass = find(options.build / "bin", "underpass", "build the command")
    spirv_val = find(options.mesa_prefix / "bin", "spirv-val", "install SPIRV-Tools")
    return corpus.round_trip(modules, underpass, spirv_val, options.jobs)


def _time(options: argparse.Namespace) -> list[str]:
    print_times(_zink(options), options.build)
    return []


def main() -> int:
    options = _parse_arguments()
    try:
        options.piglit = options.piglit or find(Path("/usr/lib"), "*/piglit", "install piglit")
        problems = options.run(options)
    except (SetupError, OSError) as error:
        problems = [str(error)]
    sys.stdout.flush()
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0
