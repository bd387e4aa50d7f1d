"""Compares piglit's results on the native driver with those under the layer on a poorer one."""

import re
import tempfile
import textwrap
from collections import Counter
from pathlib import Path
from typing import Sequence

from .suites import Suite, Test
from .zink import Layer, Outcome, SetupError, Zink, find, layer_environment

VIOLATION = "UNDERPASS_TEST_DRIVER: violation:"
NOTE = "underpass: info: "
OUTPUT_LINES_SHOWN = 20


def _validation_errors(outcome: Outcome) -> set[str]:
    names = re.findall(r"Validation Error: \[ (\S+) \]", outcome.output)
    # A rule that all draws share keeps its number, and the layer may draw with another command.
    return {re.sub(r"^VUID-vkCmdDraw\w*", "VUID-vkCmdDraw*", name) for name in names}


def _fault(native: Outcome, layered: Outcome) -> str | None:
    if VIOLATION in layered.output:
        return "a hidden feature reached the driver"
    if native.result == "pass" and layered.result != "pass":
        return f"passes natively, {layered.result} with the layer"
    # Zink has validation errors of its own; only those that the layer adds count.
    if added := _validation_errors(layered) - _validation_errors(native):
        return "new validation errors: " + ", ".join(sorted(added))
    return None


def _excerpt(outcome: Outcome) -> str:
    """The last lines, after the first complaint: it is often the cause, and far above them."""
    lines = outcome.output.splitlines()
    head, tail = lines[:-OUTPUT_LINES_SHOWN], lines[-OUTPUT_LINES_SHOWN:]
    complaint = re.compile(f"{VIOLATION}|Validation Error|underpass: (error|warning)")
    first = [line for line in head if complaint.search(line)][:1]
    return textwrap.indent("\n".join([*first, "...", *tail] if head else tail), "    ")


def _tally(outcomes: dict[Test, Outcome]) -> str:
    counts = Counter(outcome.result for outcome in outcomes.values())
    return ", ".join(f"{result} {count}" for result, count in counts.most_common())


def _built_layer(name: str, folder: Path, hint: str) -> Layer:
    return Layer(f"VK_LAYER_UNDERPASS_{name}", find(folder, "*.json", hint))


def _test_driver(build: Path) -> Layer:
    return _built_layer("test_driver", build / "test_driver", "build the tests")


def _hide(suite: Suite) -> dict[str, str]:
    return {"UNDERPASS_TEST_HIDE": ",".join(suite.hidden)}


def under_layer(
    build: Path, suite: Suite, force: bool, validation: Sequence[Layer]
) -> dict[str, str]:
    """The environment in which the layer emulates the suite's features."""
    underpass = _built_layer("lowering", build / "share/vulkan/explicit_layer.d", "build the layer")
    return {
        **layer_environment([underpass, *validation, _test_driver(build)]),
        **({"VK_UNDERPASS_EMULATE": ",".join(suite.emulated)} if force else _hide(suite)),
        "VK_UNDERPASS_LOG": "info",
    }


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
    natively = layer_environment(validation)
    with_layer = under_layer(build, suite, force, validation)

    native_version = zink.opengl_version(natively)
    if not native_version:
        raise SetupError("Zink does not start on lavapipe")
    poorly = {**layer_environment([_test_driver(build)]), **_hide(suite)}
    poor_version = zink.opengl_version(poorly)
    layer_version = zink.opengl_version(with_layer)
    print(
        f"OpenGL: {native_version} natively, {poor_version} without {' and '.join(suite.hidden)},"
        f" {layer_version} with the layer"
    )
    problems = []
    probe_fails = suite.probe and zink.run(suite.probe, poorly).result != "pass"
    if poor_version == native_version and not probe_fails:
        problems.append("the test driver hid nothing from Zink")
    if layer_version not in suite.layer_opengl:
        problems.append(f"with the layer Zink must offer OpenGL {' or '.join(suite.layer_opengl)}")

    native = zink.run_all(tests, natively)
    # Lavapipe takes seconds to compile the layer's own kernels. A new cache holds no stale shader.
    with tempfile.TemporaryDirectory() as cache:
        caching = {"MESA_SHADER_CACHE_DISABLE": "false", "MESA_SHADER_CACHE_DIR": cache}
        layered = zink.run_all(tests, {**with_layer, **caching})
    for test in tests:
        if fault := _fault(native[test], layered[test]):
            problems.append(f"{test}: {fault}")
            print(f"{test}: {fault}\n{_excerpt(layered[test])}")

    passed = sum(outcome.result == "pass" for outcome in native.values())
    if passed < min_passed:
        problems.append(f"only {passed} tests pass natively; expected at least {min_passed}")
    rewriting = sum(NOTE + suite.rewrite in outcome.output for outcome in layered.values())
    if rewriting == 0:
        problems.append("the layer rewrote nothing, so these tests say nothing about it")
    print(f"{len(tests)} tests; the layer rewrote shaders in {rewriting}")
    print(f"natively:       {_tally(native)}")
    print(f"with the layer: {_tally(layered)}")
    return problems
