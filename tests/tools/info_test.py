"""Runs `underpass info` as a user does. Usage: info_test.py UNDERPASS SPIRV_AS"""

import json
import subprocess
import sys
import unittest

UNDERPASS, SPIRV_AS = sys.argv[1:3]

SHADER = """
OpCapability Geometry
OpCapability GeometryStreams
OpMemoryModel Logical GLSL450
OpEntryPoint Geometry %main "main" %in %layer
OpEntryPoint Vertex %other "other"
OpExecutionMode %main InputLinesAdjacency
OpExecutionMode %main OutputPoints
OpExecutionMode %main OutputVertices 5
OpExecutionMode %main Invocations 2
OpName %in "weight"
OpDecorate %in Location 3
OpDecorate %in Component 1
OpDecorate %layer BuiltIn Layer
OpDecorate %least SpecId 7
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%stream = OpConstant %uint 2
%four = OpConstant %uint 4
%least = OpSpecConstantTrue %bool
%array = OpTypeArray %uint %four
%inputs = OpTypePointer Input %array
%output = OpTypePointer Output %uint
%in = OpVariable %inputs Input
%layer = OpVariable %output Output
%main = OpFunction %void None %action
%entry = OpLabel
%all = OpLoad %array %in
%first = OpCompositeExtract %uint %all 0
OpStore %layer %first
OpEmitVertex
%small = OpULessThan %bool %first %four
%enough = OpLogicalOr %bool %least %small
OpSelectionMerge %end None
OpBranchConditional %enough %more %end
%more = OpLabel
OpEmitStreamVertex %stream
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd
%other = OpFunction %void None %action
%start = OpLabel
OpReturn
OpFunctionEnd
"""

TEXT = """geometry entry point "main"
  input primitive: lines_adjacency
  vertices in: 4
  output primitive: points
  vertices out: at most 5
  invocations: 2
  stream 0: vertices 1, primitives 1
  stream 1: vertices 0, primitives 0
  stream 2: vertices unknown, primitives unknown
  inputs:
    location 3 component 1: u32 weight, per vertex, read
  outputs:
    built-in Layer: u32, written
vertex entry point "other"
  inputs: none
  outputs: none
"""


def assemble(text):
    command = [SPIRV_AS, "--target-env", "vulkan1.0", "-o", "-", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


VALID = assemble(SHADER)


def stream(number, count):
    return {"stream": number, "vertices": count, "primitives": count}


class InfoTest(unittest.TestCase):
    def info(self, arguments, module=VALID, status=0):
        process = subprocess.run(
            [UNDERPASS, "info", *arguments.split()], input=module, capture_output=True, timeout=60)
        self.assertEqual(process.returncode, status, process.stderr)
        self.assertEqual(bool(process.stdout), status == 0)
        return (process.stderr if status else process.stdout).decode("ascii")

    def streams(self, arguments, module=VALID):
        return json.loads(self.info(arguments, module))["entry_points"][0]["geometry"]["streams"]

    def test_prints_json(self):
        geometry = {
            "input_primitive": "lines_adjacency", "output_primitive": "points", "vertices_in": 4,
            "vertices_out": 5, "invocations": 2,
            "streams": [stream(0, 1), stream(1, 0), stream(2, 1)]}
        weight = {"name": "weight", "location": 3, "component": 1, "type": "u32",
                  "per_vertex": True, "read": True, "written": False}
        layer = {"name": "", "built_in": "Layer", "type": "u32",
                 "per_vertex": False, "read": False, "written": True}
        self.assertEqual(json.loads(self.info("--json -")), {"entry_points": [
            {"name": "main", "stage": "geometry", "geometry": geometry,
             "inputs": [weight], "outputs": [layer]},
            {"name": "other", "stage": "vertex", "inputs": [], "outputs": []}]})

    def test_specializes_first(self):
        self.assertEqual(self.streams("--json --specialize 7=false -")[2], stream(2, None))

    def test_prints_the_same_for_a_person(self):
        self.assertEqual(self.info("--specialize 7=false -"), TEXT)

    def test_does_not_list_up_to_a_huge_stream(self):
        module = assemble(SHADER.replace("%uint 2", "%uint 4000000000"))
        self.assertEqual(self.streams("--json -", module), [stream(0, None)])

    def test_escapes_names(self):
        module = VALID.replace(b"weight", b"\x1b\xff\n\x7f\xc2\x9b")
        module = module.replace(b"main", b"\x07\r\xc3a")
        for arguments in ["-", "--json -"]:
            self.assertRegex(self.info(arguments, module), r"\A[ -~\n]+\Z")
        entry = json.loads(self.info("--json -", module))["entry_points"][0]
        self.assertEqual(entry["name"], "\x07\r\ufffda")
        self.assertEqual(entry["inputs"][0]["name"], "\x1b\ufffd\n\x7f\x9b")

    def test_names_the_cause_of_a_failure(self):
        no_output = assemble(SHADER.replace("OpExecutionMode %main OutputPoints", ""))
        for arguments, module, status, message in [
            ("-", b"", 1, "malformed SPIR-V"),
            ("--json -", no_output, 1, "declares no output primitive"),
            ("--specialize 9=1 -", VALID, 1, "no specialization constant 9"),
            ("--json", VALID, 2, "input"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.info(arguments, module, status))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
