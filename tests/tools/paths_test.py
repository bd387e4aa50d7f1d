"""The command reads a setting's path as the layer does. Usage: paths_test.py UNDERPASS SPIRV_AS"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

UNDERPASS, SPIRV_AS = (str(Path(argument).resolve()) for argument in sys.argv[1:3])

SHADER = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main"
%void = OpTypeVoid
%action = OpTypeFunction %void
%main = OpFunction %void None %action
%entry = OpLabel
OpReturn
OpFunctionEnd
"""
HASH = "0123456789abcdef"


class PathsTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.work = self.home / "work"
        self.work.mkdir()

    def underpass(self, *arguments, status=0, **variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), **variables}
        process = subprocess.run([UNDERPASS, *arguments], cwd=self.work, env=environment,
                                 capture_output=True, text=True)
        self.assertEqual(process.returncode, status, process.stderr)
        return process

    def handed_on(self, *options, **variables):
        command = ["run", *options, "--", "printenv", "VK_UNDERPASS_DUMP_DIR"]
        return self.underpass(*command, **variables).stdout.removesuffix("\n")

    def test_run_hands_on_the_whole_path(self):
        meant = f"{self.home}/C# game"
        self.assertEqual(self.handed_on("--dump-dir=~/C# game"), meant)
        self.assertEqual(self.handed_on(VK_UNDERPASS_DUMP_DIR="'~/C# game'"), meant)
        self.assertEqual(self.handed_on("--dump-dir", "'~/a '"), f'"{self.home}/a "')
        (self.work / "vk_layer_settings.txt").write_text(
            'underpass_lowering.dump_dir = "~/C# game" # why\n')
        self.assertEqual(self.handed_on(), meant)

    def test_run_makes_no_path_of_a_bad_one(self):
        self.assertIn("quote", self.underpass("run", '--dump-dir="a', "true", status=2).stderr)
        self.assertEqual(self.handed_on(VK_UNDERPASS_DUMP_DIR='"a'), '"a')

    def test_other_commands_find_the_same_folders(self):
        shaders = self.home / "C# game/shaders"
        shaders.mkdir(parents=True)
        subprocess.run([SPIRV_AS, "--target-env", "vulkan1.0", "-o", shaders / f"{HASH}.vert.spv",
                        "-"], input=SHADER.encode(), check=True)
        self.assertIn(HASH, self.underpass("show", VK_UNDERPASS_DUMP_DIR='"~/C# game"').stdout)
        self.assertIn(HASH, self.underpass("show", "--dump-dir=~/C# game").stdout)
        edit = ["edit", HASH, "--dump=~/C# game", "--as", "asm"]
        self.underpass(*edit, "--replace-dir=~/one")
        self.underpass(*edit, VK_UNDERPASS_REPLACE_DIR="~/two")
        for folder in ("one", "two"):
            self.underpass("run", f"--replace-dir=~/{folder}", "true")
            self.assertTrue((self.home / folder / f"{HASH}.vert.spv").exists())
        self.assertEqual(list(self.work.iterdir()), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
