"""Works on a copy of stored/, which release 0.1.0 wrote. Nothing in there may be made again."""

import json
import os
import shutil
from pathlib import Path

from launch_support import LaunchTest

STORED = Path(__file__).parent / "stored"

VERTEX = "dump/shaders/fa2e3b020d648ca3.vert.spv"
CLIPPING_VERTEX = "dump/shaders/e46afda3a733c50c.vert.spv"
GEOMETRY = "dump/shaders/d61d146df89fdad7.geom.spv"
FRAGMENT = "dump/shaders/f8972123b258608e.frag.spv"
REPLACED_FRAGMENT = "dump/shaders/057a911a2cf80006.frag.spv"
COMPUTE = "dump/shaders/7b848f5965eb8951.comp.spv"

PIPELINES = {
    "unchanged": (VERTEX, FRAGMENT),
    "distances": (CLIPPING_VERTEX, FRAGMENT),
    "compute": (COMPUTE,),
    "replaced": (VERTEX, REPLACED_FRAGMENT),
    "planes": (VERTEX, FRAGMENT),
    "planes_refused": (VERTEX, FRAGMENT),
    "geometry": (VERTEX, GEOMETRY, FRAGMENT),
}


def application(*names):
    """The command that creates these pipelines."""
    return [os.environ["APPLICATION"], *(f"{name}={','.join(PIPELINES[name])}" for name in names)]


def read_json(file):
    return json.loads(file.read_text())


def records_in(dump):
    """By the name of the first shader, or by the note of a kernel."""
    records = map(read_json, dump.glob("pipelines/*.json"))
    return {record["stages"][0]["name"] or record["notes"][0]: record for record in records}


class ReleasedTest(LaunchTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        for name in ("dump", "replacements"):
            shutil.copytree(STORED / name, self.folder / name)

    def expect_kept(self, released, today, free=(), path=""):
        """Objects may have gained fields. A type, or a field in `free`, fixes only the type."""
        self.assertIs(type(today), released if isinstance(released, type) else type(released), path)
        if isinstance(released, dict):
            for key, value in released.items():
                self.assertIn(key, today, path)
                self.expect_kept(type(value) if key in free else value, today[key], free,
                                 f"{path}/{key}")
        elif isinstance(released, list):
            self.assertEqual(len(today), len(released), path)
            for index, pair in enumerate(zip(released, today)):
                self.expect_kept(*pair, free, f"{path}/{index}")
        elif not isinstance(released, type):
            self.assertEqual(today, released, path)
