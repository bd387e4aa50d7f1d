"""Runs the command in an empty folder, away from the user's layers and settings."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

UNDERPASS = os.environ["UNDERPASS"]
TILES = os.environ["TILES"]
BUILD = Path(os.environ["BUILD"])
LAYER = "VK_LAYER_UNDERPASS_lowering"
ON_SWIFTSHADER = {"VK_DRIVER_FILES": os.environ["SWIFTSHADER"]}
OVER_TEST_DRIVER = {"VK_INSTANCE_LAYERS": "VK_LAYER_UNDERPASS_test_driver",
                    "VK_LAYER_PATH": str(BUILD / "test_driver")}

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class LaunchTest(unittest.TestCase):
    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.folder = Path(folder).resolve()
        self.command = UNDERPASS
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("VK_")},
            "XDG_DATA_HOME": folder, "XDG_CONFIG_HOME": folder, "XDG_CACHE_HOME": folder,
            "TMPDIR": str(self.temporary), "VK_LOADER_LAYERS_DISABLE": "~implicit~",
            "VK_DRIVER_FILES": os.environ["LAVAPIPE"]}

    def start(self, *arguments, stdin=subprocess.PIPE, **variables):
        process = subprocess.Popen(
            [self.command, *arguments], cwd=self.folder, env={**self.environment, **variables},
            stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def underpass(self, *arguments, status=0, answers=None, **options):
        """Returns the standard output and the standard error."""
        process = self.start(*arguments, **options)
        output, errors = process.communicate(answers, timeout=240)
        self.assertEqual(process.returncode, status, output + errors)
        return output, errors

    def report(self, command, *arguments, **options):
        return json.loads(self.underpass(command, "--json", *arguments, **options)[0])

    def use_moved_installation(self):
        """Returns the tree's folder."""
        # Folder by folder, since installing the root would write a list into the build tree.
        for part in ("layer", "tools"):
            subprocess.run([os.environ["CMAKE"], "--install", BUILD / part, "--prefix",
                            self.folder / "installed"], check=True, stdout=subprocess.DEVNULL)
        tree = (self.folder / "installed").rename(self.folder / "moved tree")
        self.command = self.folder / "link"
        self.command.symlink_to(tree / Path(UNDERPASS).relative_to(BUILD))
        return tree
