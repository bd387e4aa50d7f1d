"""Compares piglit's results on the native driver with those under the layer on a poorer one."""

import re
import tempfile
import textwrap
from collections import Counter
from typing import Sequence

from .stacks import NOTE, VIOLATION, Stacks, validation_errors, violations
from .suites import Suite, Test
from .zink import Outcome, SetupError, Zink

OUTPUT_LINES_SHOWN = 20


def _fault(native: Outcome, layered: Outcome) -> str | None:
    # Zink has violations and validation errors of its own; only those that the layer adds count.
    if added := set(violations(layered.output)) - set(violations(native.output)):
        return "what the driver lacks reached it: " + ", ".join(sorted(added))
    if native.result == "pass" and layered.result != "pass":
        return f"passes natively, {layered.result} with the layer"
    if added := validation_errors(layered.output) - validation_errors(native.output):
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


def under_layer(stacks: Stacks, suite: Suite, force: bool) -> dict[str, str]:
    """The environment in which the layer emulates the suite's features."""
    forced = {"VK_UNDERPASS_EMULATE": ",".join(suite.emulated)} if force else {}
    return {**stacks.layered(), **forced}


def _version_problems(zink: Zink, stacks: Stacks, suite: Suite, force: bool) -> list[str]:
    native_version = zink.opengl_version(stacks.reference())
    if not native_version:
        raise SetupError(f"Zink does not start on {stacks.profile or 'lavapipe'}")
    poor_version = zink.opengl_version(stacks.poor())
    layer_version = zink.opengl_version(under_layer(stacks, suite, force))
    print(f"OpenGL: {native_version} natively, {poor_version} on the poorer driver,"
          f" {layer_version} with the layer")
    problems = []
    if stacks.hidden and poor_version == native_version:
        if not suite.probe or zink.run(suite.probe, stacks.poor()).result == "pass":
            problems.append("the test driver hid nothing from Zink")
    if layer_version != native_version:
        problems.append(f"with the layer Zink must offer OpenGL {native_version}")
    return problems


def compare(
    zink: Zink, tests: Sequence[Test], stacks: Stacks, suite: Suite, force: bool, min_passed: int
) -> list[str]:
    """Prints a summary and returns what is wrong."""
    problems = _version_problems(zink, stacks, suite, force)
    native = zink.run_all(tests, stacks.reference())
    # The tests share the layer's own kernels. A new cache holds no stale shader.
    with tempfile.TemporaryDirectory() as cache:
        caching = {"MESA_SHADER_CACHE_DISABLE": "false", "MESA_SHADER_CACHE_DIR": cache}
        layered = zink.run_all(tests, {**under_layer(stacks, suite, force), **caching})
    for test in tests:
        if fault := _fault(native[test], layered[test]):
            problems.append(f"{test}: {fault}")
            print(f"{test}: {fault}\n{_excerpt(layered[test])}")

    passed = sum(outcome.result == "pass" for outcome in native.values())
    if passed < min_passed:
        problems.append(f"only {passed} tests pass natively; expected at least {min_passed}")
    # A played driver may have the suite's own feature, and lack others that its tests use.
    notes = ("rewrote", "decodes") if stacks.profile else (suite.rewrite,)
    rewriting = sum(any(NOTE + note in outcome.output for note in notes)
                    for outcome in layered.values())
    if rewriting == 0:
        problems.append("the layer rewrote nothing, so these tests say nothing about it")
    print(f"{len(tests)} tests; the layer rewrote shaders or decoded textures in {rewriting}")
    print(f"natively:       {_tally(native)}")
    print(f"with the layer: {_tally(layered)}")
    return problems
