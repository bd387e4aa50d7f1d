"""Chooses piglit tests: by a named rule, or from a list file."""

import ast
import gzip
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree


@dataclass(frozen=True)
class Test:
    """A .shader_test path under piglit's folder, or a program in its bin/ with arguments."""

    words: tuple[str, ...]

    def __str__(self) -> str:
        return shlex.join(self.words)

    @property
    def is_generated(self) -> bool:
        return self.words[0].startswith("generated_tests/")

    def command(self, piglit: Path) -> list[str]:
        first, *rest = self.words
        if first.endswith(".shader_test"):
            words = [str(piglit / "bin" / "shader_runner"), str(piglit / first)]
        else:
            words = [str(piglit / "bin" / first)]
        return [*words, *rest, "-auto", "-fbo"]


@dataclass(frozen=True)
class Suite:
    """The tests of one emulation."""

    hidden: tuple[str, ...]  # What the test driver takes away.
    emulated: tuple[str, ...]  # The layer's names for it.
    shader_text: str  # For `grep -E` on each .shader_test file.
    program_line: str  # For `re.search` on each other test's command line.
    min_passed: int  # Fewer native passes than this means a broken set-up or rule.
    rewrite: str = "rewrote"  # How the layer's note about its work starts.
    probe: Test | None = None  # Shows that something is hidden, where Zink's version does not.
    also_text: str | None = None  # A chosen .shader_test must match this too,
    except_text: str | None = None  # and must not match this.
    except_paths: tuple[str, ...] = ()  # Leaves out each .shader_test whose path holds one.


SUITES = {
    "clip": Suite(
        hidden=("clip_distance", "cull_distance"),
        emulated=("clip_distance", "cull_distance"),
        shader_text=r"gl_ClipDistance|gl_CullDistance|gl_ClipVertex|clip plane|GL_CLIP_PLANE",
        # The exceptions are about blits, copies and the depth range.
        program_line=r"(?i)^(?!.*(?:blit|copyteximage|clip_control)).*(?:clip|cull_?distance)",
        min_passed=180,
    ),
    "vertex-id": Suite(
        hidden=("draw_parameters",),
        emulated=("draw_parameters",),
        shader_text=r"gl_VertexID|gl_BaseVertex",
        program_line=r"(?i)vertex_?id|shader_draw_parameters",
        min_passed=65,
        # These use gl_VertexID only in passing, and would nearly double the time.
        except_paths=("generated_tests/", "/xfb/", "/linker/"),
    ),
    "geometry": Suite(
        hidden=("geometry",),
        emulated=("geometry_shader",),
        # Newer versions of Zink draw quads with a geometry shader of their own.
        shader_text=r"^\[geometry shader|GL_QUAD|gl_PrimitiveID|_ADJACENCY",
        # The others only compile and link, and Zink makes no pipeline for them.
        also_text=r"^\s*draw ",
        # The tessellation suite has these.
        except_text=r"^\[tessellation",
        program_line=(
            r"(?i)^(?!.*tessellation_shader)"
            r".*(?:geometry|(?<![a-z])gs(?![a-z])|layered|adj-prims|adjacency|primitive.?id"
            r"|quad|invocation-id|xfb-streams|emitstreamvertex|viewport_array-render)"
        ),
        min_passed=2500,
        rewrite="rewrote geometry shader",
        probe=Test(("tests/spec/glsl-1.50/execution/geometry-basic.shader_test",)),
    ),
    "tessellation": Suite(
        hidden=("geometry", "tessellation"),
        emulated=("geometry_shader", "tessellation_shader"),
        shader_text=r"^\[tessellation",
        also_text=r"^\s*draw ",
        program_line=r"(?i)tessellation|pipeline_statistics",
        min_passed=2000,
        rewrite="rewrote tessellation",
    ),
    "capture": Suite(
        hidden=("transform_feedback",),
        emulated=("transform_feedback",),
        shader_text=r"^\s*xfb draw",
        program_line=r"(?i)transform.feedback|xfb|stream",
        min_passed=300,
    ),
    "raster": Suite(
        hidden=("layer_output", "fill_modes", "multi_draw_indirect", "draw_indirect_count",
                "vertex_stores"),
        emulated=("multi_viewport", "viewport_index_layer", "fill_mode_non_solid",
                  "multi_draw_indirect", "draw_indirect_count", "vertex_stores"),
        shader_text=r"gl_ViewportIndex|gl_Layer|polygon mode|atomic_uint",
        also_text=r"^\s*draw ",
        program_line=(r"(?i)viewport_array|shader_layer|viewport_index|polygon.(mode|offset)"
                      r"|edgeflag|indirect|atomic_counters"),
        min_passed=100,
    ),
    # For samples on a played driver: all of piglit's quick profile that draws.
    "quick": Suite(
        hidden=(),
        emulated=(),
        shader_text=r"^\[require\]",
        program_line=r"",
        min_passed=20000,
    ),
}


def _grep(piglit: Path, pattern: str) -> set[str]:
    # grep is ten times as fast as `re` on piglit's 35,000 files.
    command = ["grep", "-rlE", "--include=*.shader_test", "-e", pattern, "tests", "generated_tests"]
    found = subprocess.run(command, cwd=piglit, stdout=subprocess.PIPE, text=True)
    return set(found.stdout.splitlines())


def _shader_tests(piglit: Path, suite: Suite) -> Iterator[Test]:
    paths = _grep(piglit, suite.shader_text)
    if suite.also_text:
        paths &= _grep(piglit, suite.also_text)
    if suite.except_text:
        paths -= _grep(piglit, suite.except_text)
    for path in paths:
        if not any(part in path for part in suite.except_paths):
            yield Test((path,))


def _program_tests(piglit: Path, pattern: str) -> Iterator[Test]:
    with gzip.open(piglit / "tests" / "opengl.xml.gz") as profile:
        root = ElementTree.parse(profile).getroot()
    for option in root.iterfind("Test[@type='gl']/option[@name='command']"):
        test = Test(tuple(ast.literal_eval(option.attrib["value"])))
        if re.search(pattern, str(test)):
            yield test


def select(suite: Suite, piglit: Path) -> list[Test]:
    tests = {*_shader_tests(piglit, suite), *_program_tests(piglit, suite.program_line)}
    return sorted(tests, key=str)


def read_lists(paths: list[Path]) -> list[Test]:
    """Reads one test a line; `#` starts a comment."""
    lines = (line for path in paths for line in path.read_text().splitlines())
    words = (tuple(shlex.split(line, comments=True)) for line in lines)
    return sorted({Test(test) for test in words if test}, key=str)
