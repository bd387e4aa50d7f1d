"""Runs each subcommand with too little memory. Usage: memory_test.py UNDERPASS SPIRV_AS"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

UNDERPASS, SPIRV_AS = (str(Path(argument).resolve()) for argument in sys.argv[1:3])

# Enough to start, and to read any one of the files below.
LIMIT = 24 << 20
HASH = "0123456789abcdef"
SHADER = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main"
%void = OpTypeVoid
%float = OpTypeFloat 32
%one = OpConstant %float 1
%action = OpTypeFunction %void
%main = OpFunction %void None %action
%entry = OpLabel
""" + "".join(f"%n{i} = OpFAdd %float %one %one\n" for i in range(200_000)) + """
OpReturn
OpFunctionEnd
"""


class MemoryTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name in ("shaders/shaders", "records/pipelines", "edits", "temporary"):
            (cls.folder / name).mkdir(parents=True)
        (cls.folder / f"edits/{HASH}.vert.spvasm").write_text(SHADER)
        subprocess.run([SPIRV_AS, "--target-env", "vulkan1.0", "-o", cls.folder / "big.spv", "-"],
                       input=SHADER.encode(), check=True)
        os.link(cls.folder / "big.spv", cls.folder / f"shaders/shaders/{HASH}.vert.spv")
        (cls.folder / f"records/pipelines/{HASH}.json").write_text(
            json.dumps({"format": 1, "stages": [[[]]] * 500_000}))

    def limited(self, *arguments, status=1, **variables):
        process = subprocess.run(
            [UNDERPASS, *arguments], cwd=self.folder, capture_output=True, text=True,
            env={**os.environ, "TMPDIR": str(self.folder / "temporary"), **variables},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (LIMIT, LIMIT)))
        self.assertEqual(process.returncode, status, process.stderr)
        return process

    def errors_of(self, *arguments, status=1):
        process = self.limited(*arguments, status=status)
        self.assertEqual(process.stdout, "")
        return process.stderr

    def test_doctor_names_the_limit_if_no_driver_loads(self):
        report = self.limited("doctor", VK_DRIVER_FILES=str(self.folder / "none.json")).stdout
        self.assertIn("out of memory, which is limited to 24 MiB", report)

    def test_names_the_work_and_the_file(self):
        record = f"reading records/pipelines/{HASH}.json"
        for line, work in [
            ("opt big.spv --print", "working on big.spv"),
            ("info big.spv", "working on big.spv"),
            ("info /dev/zero", "reading /dev/zero"),
            ("show big.spv --as ir", "translating big.spv"),
            ("show big.spv --as asm", "translating big.spv"),
            ("show records", record),
            ("diff big.spv big.spv --as ir", "translating big.spv"),
            (f"edit {HASH} --dump shaders --replace-dir new --as asm", f"translating .*{HASH}"),
            ("report records", record),
            ("replay records", record),
            ("run --replace-dir edits true", f"compiling .*edits/{HASH}.vert.spvasm"),
            ("bisect --dump records true", record),
        ]:
            with self.subTest(line):
                errors = self.errors_of(*line.split(), status=2 if line.startswith("diff") else 1)
                self.assertRegex(errors, f"^underpass: ran out of memory while {work}.*\n$")

    def test_says_so_of_a_child_process(self):
        self.assertIn("big.spv: SPIRV-Cross ran out of memory", self.errors_of("show", "big.spv"))

    def test_bisect_removes_its_dump(self):
        script = 'cp -r records/* shaders/* "$VK_UNDERPASS_DUMP_DIR"; false'
        self.assertIn("ran out of memory", self.errors_of("bisect", "--", "sh", "-c", script))
        self.assertEqual(list((self.folder / "temporary").iterdir()), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
