"""Compares piglit's results on the native driver with those under the layer on a poorer one."""

import re
import textwrap
from collections import Counter
from pathlib import Path
from typing import Sequence

from .suites import Suite, Test
from .zink import Layer, Outcome, SetupError, Zink, find, layer_environment

VIOLATION = "UNDERPASS_TEST_DRIVER: violation:"
REWRITE = "underpass: info: rewrote"
OUTPUT_LINES_SHOWN = 12


def _validation_errors(outcome: Outcome) -> set[str]:
    return set(re.findall(r"Validation Error: \[ (\S+) \]", outcome.output))


def _fault(native: Outcome, layered: Outcome) -> str | None:
    if VIOLATION in layered.output:
        return "a hidden feature reached the driver"
    if native.result == "pass" and layered.result != "pass":
        return f"passes natively, {layered.result} with the layer"
    # Zink has validation errors of its own; only those that the layer adds count.
    if added := _validation_errors(layered) - _validation_errors(native):
        return "new validation errors: " + ", ".join(sorted(added))
    return None


def _tally(outcomes: dict[Test, Outcome]) -> str:
    counts = Counter(outcome.result for outcome in outcomes.values())
    return ", ".join(f"{result} {count}" for result, count in counts.most_common())


def compare(
    zink: Zink,
    tests: Sequence[Test],
    build: Path,
    suite: Suite,
    force: bool,
    validation: Sequence[Layer],
    min_passed: int,
) -> list[str]:
    """Prints a summary and returns what is wrong."""
    underpass = Layer(
        "VK_LAYER_UNDERPASS_lowering",
        find(build / "share/vulkan/explicit_layer.d", "*.json", "build the layer"),
    )
    test_driver = Layer(
        "VK_LAYER_UNDERPASS_test_driver", find(build / "test_driver", "*.json", "build the tests")
    )
    features = ",".join(suite.hidden)
    hide = {"UNDERPASS_TEST_HIDE": features}
    natively = layer_environment(validation)
    with_layer = {
        **layer_environment([underpass, *validation, test_driver]),
        **({"VK_UNDERPASS_EMULATE": features} if force else hide),
        "VK_UNDERPASS_LOG": "info",
    }

    native_version = zink.opengl_version(natively)
    if not native_version:
        raise SetupError("Zink does not start on lavapipe")
    poor_version = zink.opengl_version({**layer_environment([test_driver]), **hide})
    layer_version = zink.opengl_version(with_layer)
    print(
        f"OpenGL: {native_version} natively, {poor_version} without {' and '.join(suite.hidden)},"
        f" {layer_version} with the layer"
    )
    problems = []
    if poor_version == native_version:
        problems.append("the test driver hid nothing from Zink")
    if layer_version != suite.layer_opengl:
        problems.append(f"with the layer Zink must offer OpenGL {suite.layer_opengl}")

    native = zink.run_all(tests, natively)
    layered = zink.run_all(tests, with_layer)
    for test in tests:
        if fault := _fault(native[test], layered[test]):
            problems.append(f"{test}: {fault}")
            tail = layered[test].output.splitlines()[-OUTPUT_LINES_SHOWN:]
            print(f"{test}:\n" + textwrap.indent("\n".join(tail), "    "))

    passed = sum(outcome.result == "pass" for outcome in native.values())
    if passed < min_passed:
        problems.append(f"only {passed} tests pass natively; expected at least {min_passed}")
    rewriting = sum(REWRITE in outcome.output for outcome in layered.values())
    if rewriting == 0:
        problems.append("the layer rewrote nothing, so these tests say nothing about it")
    print(f"{len(tests)} tests; the layer rewrote shaders in {rewriting}")
    print(f"natively:       {_tally(native)}")
    print(f"with the layer: {_tally(layered)}")
    return problems
