"""Runs `underpass show` as a user does."""

import array
import json
import unittest

from support import (HOSTILE, OP_SOURCE, CommandTest, beyond_spirv_cross, compile_glsl, fragment,
                     with_operand)


class ShowTest(CommandTest):
    def test_a_shader_by_hash_or_file_in_each_language(self):
        prefix = self.vertex["hash"][:6]
        for language, expected in [("glsl", "gl_Position ="), ("asm", "OpEntryPoint Vertex"),
                                   ("IR", "function %main")]:
            text, _ = self.underpass("show", prefix.upper(), "--dump", "dump", "--as", language)
            self.assertIn(expected, text)
        by_file, _ = self.underpass("show", self.dump / self.vertex["original"])
        self.assertEqual(by_file, self.underpass("show", prefix, VK_UNDERPASS_DUMP_DIR="dump")[0])
        lowered = self.fragment["handed_down"].split("/")[1]
        self.assertIn("underpass_test_distances", self.underpass("show", lowered, "-d", "dump")[0])

    def test_the_listing_starts_with_the_pipeline_that_crashed(self):
        crashed = self.add_pipeline(2**64 - 1, status="compiling", name=HOSTILE + "\nforged")
        self.write("dump/pipelines/0123456789abcdef.json", '{"format": 1, "status": 5}')
        text, problems = self.underpass("show", "dump")
        self.assertRegex(text.splitlines()[1], f"^{crashed}  compiling .*forged$")
        self.assertIn(self.fragment["hash"] + ".frag", text)
        self.assertIn("0123456789abcdef.json is damaged", problems)

        listing = json.loads(self.underpass("show", "dump", "--json")[0])
        self.assertEqual(listing["pipelines"][0]["name"], HOSTILE + "\nforged")
        self.assertEqual(len(listing["problems"]), 1)
        users = {shader["hash"]: shader["pipelines"] for shader in listing["shaders"]}
        self.assertIn(crashed, users[self.vertex["hash"]])

    def test_a_pipeline_says_what_was_done_and_why(self):
        text, _ = self.underpass("show", self.pipeline["id"], "--dump", "dump")
        self.assertIn(self.fragment["plan"][0]["reason"], text)

    def test_unusual_modules(self):
        module = fragment("colour = tint;")
        swapped = array.array("I", module)
        swapped.byteswap()
        slang = 11
        for variant in [swapped.tobytes(), with_operand(module, OP_SOURCE, 0, slang),
                        module.replace(b"colour", b"\x1b[2J\xff\r")]:
            for language in ["glsl", "asm", "ir"]:
                text, _ = self.underpass("show", self.write("a.spv", variant), "--as", language)
                self.assertIn("tint", text)

    def test_a_replacement_that_reached_the_driver_unchanged(self):
        module = fragment("colour = tint;")
        edited = self.add_shader(module, kind="replacements")
        self.add_pipeline(1, stages=[{**self.fragment, "replacement": edited,
                                      "handed_down": self.add_shader(module, kind="lowered")}])
        self.assertIn("tint", self.underpass("show", edited.partition("/")[2][:8], "-d", "dump")[0])

    def test_mistakes_are_explained(self):
        self.write("dump/shaders/abcd000000000000.frag.spv", b"")
        self.write("dump/shaders/abcd000000000001.frag.spv", beyond_spirv_cross())
        for arguments, status, message in [
            ("", 2, "required"),
            ("dump --as hlsl", 2, "glsl"),
            ("3fa9", 1, "--dump"),
            ("a.spv", 1, "cannot open a.spv"),
            (".", 1, "not a dump"),
            ("0000000 -d dump", 1, "no shader 0000000"),
            ("abcd0 -d dump", 1, "ambiguous"),
            ("abcd000000000000 -d dump", 1, "not SPIR-V"),
            ("abcd000000000001 -d dump", 1, "Try --as asm"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.underpass("show", *arguments.split(), status=status)[1])

    def test_a_crash_of_spirv_cross_is_a_message(self):
        op_function_call, main = 57, 4
        caller = compile_glsl("void helper() {} void main() { helper(); }")
        recursive = with_operand(caller, op_function_call, 2, main)
        _, error = self.underpass("show", self.write("a.spv", recursive), status=1)
        self.assertRegex(error, "SPIRV-Cross (crashed|failed)")


if __name__ == "__main__":
    unittest.main()
