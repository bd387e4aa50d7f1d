"""Recolours vkcube by dump, edit and run, as docs/debugging.md describes it."""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from vkcube_test import draw

UNDERPASS = os.environ["UNDERPASS"]


def count_red(pixels):
    return sum(pixel >> 16 > 32 and pixel & 0xFFFF == 0 for pixel in pixels)


class RecolourTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def underpass(self, *arguments):
        return subprocess.run([UNDERPASS, *arguments], cwd=self.folder, check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    def picture(self, option, folder):
        script = self.folder / "vkcube"
        command = [UNDERPASS, "run", option, str(self.folder / folder), "--", os.environ["VKCUBE"]]
        script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        script.chmod(0o755)
        return draw(argparse.Namespace(vkcube=script, xvfb=os.environ["XVFB"]), {})[0]

    def test_the_cube_turns_red_and_back(self):
        original = self.picture("--dump-dir", "dump")
        self.assertEqual(count_red(original), 0)
        shaders = json.loads(self.underpass("show", "dump", "--json"))["shaders"]
        [fragment] = [shader["hash"] for shader in shaders if shader["suffix"] == "frag"]

        file = self.folder / self.underpass("edit", fragment[:4], "--dump", "dump",
                                            "--replace-dir", "edits").strip()
        file.write_text(file.read_text().replace("uFragColor =", "uFragColor = vec4(1, 0, 0, 1) *"))
        self.assertGreater(count_red(self.picture("--replace-dir", "edits")), len(original) // 20)

        file.unlink()
        # The last frame that is shown can vary, so the two are not compared pixel by pixel.
        restored = self.picture("--replace-dir", "edits")
        self.assertEqual(count_red(restored), 0)
        self.assertGreater(len(set(restored)), len(set(original)) // 2)


if __name__ == "__main__":
    unittest.main()
