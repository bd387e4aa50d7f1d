"""Runs `underpass opt` as a user does. Usage: opt_test.py UNDERPASS SPIRV_AS"""

import array
import resource
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

UNDERPASS, SPIRV_AS = (str(Path(argument).resolve()) for argument in sys.argv[1:3])

SHADER = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %out
OpName %out "out"
OpDecorate %out Location 0
OpDecorate %scale SpecId 1
OpDecorate %count SpecId 2
OpDecorate %on SpecId 3
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%zero = OpConstant %float 0
%scale = OpSpecConstant %float 1
%count = OpSpecConstant %int 2
%on = OpSpecConstantTrue %bool
%pointer = OpTypePointer Output %float
%out = OpVariable %pointer Output
%main = OpFunction %void None %action
%entry = OpLabel
%n = OpConvertSToF %float %count
%product = OpFMul %float %n %scale
%result = OpSelect %float %on %product %zero
OpStore %out %result
OpReturn
OpFunctionEnd
"""


def assemble(text):
    command = [SPIRV_AS, "--target-env", "vulkan1.0", "-o", "-", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


VALID = assemble(SHADER)
INVALID = assemble(SHADER.replace("OpFMul", "OpIMul"))


class OptTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.output = self.folder / "out.spv"

    def opt(self, arguments, module=VALID, status=0):
        """Offers `module` both as in.spv and on standard input."""
        (self.folder / "in.spv").write_bytes(module)
        process = subprocess.run(
            [UNDERPASS, "opt", *arguments.split()],
            input=module, capture_output=True, cwd=self.folder)
        self.assertEqual(process.returncode, status, process.stderr)
        self.assertEqual(bool(process.stderr), status != 0, process.stderr)
        return process

    def test_changes_nothing_without_a_pass(self):
        self.assertEqual(self.opt("in.spv -o out.spv").stdout, b"")
        self.assertEqual(self.output.read_bytes(), VALID)

    def test_takes_a_large_module_through_pipes(self):
        large = assemble(SHADER.replace("OpReturn", "OpStore %out %n\n" * 20000 + "OpReturn"))
        self.assertEqual(self.opt("- -o -", large).stdout, large)

    def test_writes_this_machines_byte_order(self):
        swapped = array.array("I", VALID)
        swapped.byteswap()
        self.assertEqual(self.opt("in.spv -o -", swapped.tobytes()).stdout, VALID)

    def test_validates_only_when_asked(self):
        self.opt("in.spv --validate")
        self.assertEqual(self.opt("in.spv -o -", INVALID).stdout, INVALID)
        process = self.opt("in.spv --validate -o out.spv", INVALID, status=1)
        self.assertRegex(process.stderr.decode(), r"in\.spv: the input is not valid.*IMul")
        self.assertFalse(self.output.exists())

    def test_blames_the_result_only_if_the_input_is_valid(self):
        module = assemble(SHADER.replace("%pointer = OpTypePointer Output %float", """
            %array = OpTypeArray %float %count
            %pointer = OpTypePointer Output %array""").replace("OpStore %out %result", ""))
        process = self.opt("- --specialize 2=0 --simplify --validate", module, status=1)
        self.assertIn("the input is valid, but the result is not", process.stderr.decode())

    def test_joins_repeated_planes(self):
        def cut(planes):
            command = [UNDERPASS, "opt", "-", "-o", "-", *planes.split()]
            return subprocess.run(command, input=module, capture_output=True, check=True).stdout

        module = assemble(SHADER.replace("Location 0", "BuiltIn Position").replace(
            "%pointer = OpTypePointer Output %float", """
            %vec4 = OpTypeVector %float 4
            %pointer = OpTypePointer Output %vec4""").replace("OpStore %out %result", """
            %position = OpCompositeConstruct %vec4 %n %n %n %n
            OpStore %out %position"""))
        both = cut("--clip-planes 1,0,0,1 --clip-planes 0,1,0,1")
        self.assertEqual(both, cut("--clip-planes 1,0,0,1,0,1,0,1"))
        self.assertNotEqual(both, cut("--clip-planes 0,1,0,1"))

    def test_specializes_and_simplifies(self):
        for options, stored in [
            ("", "2.0"),
            ("--specialize 1=0.5,2=-3", "-1.5"),
            ("--specialize 1=4 --specialize 3=true", "8.0"),
            ("--specialize 3=false", "0.0"),
        ]:
            with self.subTest(options):
                text = self.opt(f"{options} in.spv --simplify --validate --print").stdout.decode()
                self.assertRegex(text, rf"Store %out\.\d+, {stored}\n")

    def test_names_the_cause_of_a_failure(self):
        for arguments, module, message in [
            ("missing.spv -o out.spv", VALID, "cannot open missing.spv"),
            (". -o out.spv", VALID, "cannot read ."),
            ("in.spv -o missing/out.spv", VALID, "cannot open missing/out.spv"),
            ("in.spv -o out.spv", b"", "in.spv: malformed SPIR-V: it is shorter"),
            ("in.spv -o out.spv", b"#version 450\nvoid main(){ }\n", "magic number"),
            ("in.spv -o out.spv", VALID[:-1], "not a multiple of 4"),
            ("in.spv -o out.spv", VALID[:-4], "ends inside OpFunction"),
            ("in.spv -o out.spv --specialize 9=1", VALID, "no specialization constant 9"),
            ("in.spv -o out.spv --specialize 2=0.5", VALID, '"0.5" is not a number'),
            ("in.spv -o out.spv --specialize 2", VALID, "ID=VALUE"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.opt(arguments, module, status=1).stderr.decode())
                self.assertFalse(self.output.exists())

    def test_refuses_the_largest_damaged_modules_in_under_a_gibibyte(self):
        start, end = VALID[:-8], struct.pack("=3I", 3 << 16 | 62, 9999, 9999) + VALID[-8:]
        nop = struct.pack("=I", 1 << 16)
        unknown = struct.pack("=4I", 4 << 16 | 0x7FF0, 1, 1, 1)
        for filler, message in [
            (unknown * (2**21 - 100), r"OpStore at word \d+ refers to %9999"),
            (nop * (2**23 - 400), r"OpNop at word \d+ is past the limit"),
            (nop * 2**23, "larger than 32 MiB"),
        ]:
            with self.subTest(message):
                process = self.opt("in.spv -o out.spv", start + filler + end, status=1)
                self.assertRegex(process.stderr.decode(), message)
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2**20)

    def test_bad_usage_has_its_own_status(self):
        for arguments, message in [
            ("", "input"),
            ("in.spv", "--output"),
            ("in.spv --print --unheard-of", "--unheard-of"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.opt(arguments, status=2).stderr.decode())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
