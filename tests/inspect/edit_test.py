"""Runs `underpass edit`, and the compilation that `underpass run` does first."""

import os
import re
import shlex
import unittest

from support import CommandTest, beyond_spirv_cross, compile_glsl, fragment

NAME = "edits/0123456789abcdef.frag"
SOURCE = "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1); }\n"


class EditTest(CommandTest):
    def edit(self, module, *options, status=0):
        name = self.add_shader(module).split("/")[1]
        path, error = self.underpass("edit", name[:8], *options, status=status,
                                     VK_UNDERPASS_DUMP_DIR="dump", VK_UNDERPASS_REPLACE_DIR="edits")
        return error if status else self.folder / path.strip()

    def compile(self, status=0):
        return self.underpass("run", "--replace-dir", "edits", "--", "true", status=status)[1]

    def messages(self, module, suffix="frag", folder="edits", status=0):
        name = self.add_shader(module, suffix).split("/")[1]
        return self.underpass("edit", name[:8], "--dump", "dump", "--replace-dir", folder,
                              status=status)[1]

    def reassembled(self, module, change):
        """For what no GLSL compiles to."""
        text, _ = self.underpass("show", self.write("module.spv", module), "--as", "asm")
        self.assertNotEqual(change(text), text)
        file = self.write(f"{NAME}.spvasm", change(text))
        self.compile()
        return file.with_suffix(".spv").read_bytes()

    def test_atomics_must_keep_their_meaning(self):
        module = compile_glsl("""
            shared uint a; shared int b;
            void main() { atomicMin(a, 1); atomicMin(a, 2); atomicMin(b, 3); atomicAdd(a, 4); }
            """, "comp")
        self.assertNotIn("GLSL", self.messages(module, "comp"))
        alike = self.reassembled(module, lambda text: text.replace("AtomicIAdd", "AtomicISub"))
        self.assertNotIn("GLSL", self.messages(alike, "comp"))
        signed = self.reassembled(module, lambda text: text.replace("AtomicUMin", "AtomicSMin", 1))
        self.assertRegex(self.messages(signed, "comp", "refused", status=1),
                         "OpAtomicSMin on uint\n.*--as asm")
        self.assertFalse((self.folder / "refused").exists())

    def test_lost_exactness_is_a_warning(self):
        def without_contraction(text):
            result = re.search(r"(%\w+) = OpExtInst ", text)[1]
            return text.replace("OpDecorate", f"OpDecorate {result} NoContraction\nOpDecorate", 1)

        module = self.reassembled(fragment("colour = fract(tint);"), without_contraction)
        self.assertIn("loses NoContraction", self.messages(module))
        for output, is_lost in [("gl_Position", False), ("gl_PointSize", True)]:
            module = compile_glsl(f"""
                layout(location = 0) in vec4 at;
                invariant {output};
                void main() {{ gl_Position = at; gl_PointSize = at.w; }}""", "vert")
            self.assertEqual("loses Invariant" in self.messages(module, "vert"), is_lost)

    def test_the_hint_can_be_pasted(self):
        hint = self.messages(fragment("colour = tint;"), folder="Ann's $edits")
        self.assertIn("Ann's $edits", shlex.split(hint))

    def test_per_primitive_inputs(self):
        self.edit(compile_glsl("""#extension GL_EXT_mesh_shader : require
            layout(location = 0) perprimitiveEXT in vec4 tint;
            layout(location = 0) out vec4 colour;
            void main() { colour = tint; }
            """, options=("--target-env", "spirv1.4")))
        self.assertIn("compiled", self.compile())

    def test_the_interface_and_version_survive(self):
        module = compile_glsl("""
            layout(constant_id = 7) const float scale = 2;
            layout(set = 1, binding = 4) uniform sampler2D picture;
            layout(location = 5) in mediump vec2 uv;
            layout(location = 2) out vec4 colour;
            void main() { colour = scale * texture(picture, uv); }
            """, options=("--target-env", "spirv1.4"))
        for language in ["glsl", "asm"]:
            file = self.edit(module, "--as", language, "--force")
            self.assertIn(file.name, self.compile())
            assembly, _ = self.underpass("show", file.with_suffix(".spv"), "--as", "asm")
            for kept in ["Version: 1.4", "SpecId 7", "DescriptorSet 1", "Binding 4", "Location 5",
                         "Location 2", "%uv RelaxedPrecision"]:
                self.assertIn(kept, assembly)

    def test_short_literals_keep_their_values(self):
        module = fragment("""colour = tint * vec4(0.1, 1e30, 1.2345678e-20, 16777216.0) +
                             vec4(dvec4(tint) * 0.1lf + 1.2345678912345e-30lf);""")
        file = self.edit(module)
        self.assertIn("vec4(0.1, 1e+30, 1.2345678e-20, 16777216.0)", file.read_text())
        self.compile()
        self.underpass("diff", self.write("original.spv", module), file.with_suffix(".spv"))

    def test_edits_are_kept_without_force(self):
        module = fragment("colour = tint;")
        file = self.edit(module)
        file.write_text("mine")
        self.assertEqual(self.edit(module), file)
        self.assertIn("--force", self.edit(module, "--as", "asm", status=1))
        self.assertEqual(file.read_text(), "mine")
        self.assertIn("tint", self.edit(module, "--force").read_text())
        file.rename(file.with_suffix(".spv"))
        self.assertIn("--force", self.edit(module, status=1))

    def test_assembly_is_suggested_when_glsl_will_not_do(self):
        self.assertIn("--as asm", self.edit(beyond_spirv_cross(), status=1))
        self.assertFalse((self.folder / "edits").exists())
        self.assertIn("OpStore", self.edit(beyond_spirv_cross(), "--as", "asm").read_text())

    def test_only_changes_are_compiled_whatever_the_clock_says(self):
        self.assertNotIn("compiled", self.compile())
        file = self.write(f"{NAME}.glsl", SOURCE)
        self.assertIn("compiled", self.compile())
        self.assertNotIn("compiled", self.compile())
        first = file.with_suffix(".spv").read_bytes()
        file.write_text(SOURCE.replace("(1)", "(0)"))
        os.utime(file, (0, 0))
        self.compile()
        self.assertNotEqual(file.with_suffix(".spv").read_bytes(), first)

    def test_deleting_the_source_removes_only_our_own_output(self):
        file = self.write(f"{NAME}.glsl", SOURCE)
        own = self.write("edits/fedcba9876543210.frag.spv", fragment("colour = tint;"))
        self.compile()
        file.unlink()
        self.assertIn("removed", self.compile())
        self.assertEqual(list(own.parent.iterdir()), [own])
        own.with_suffix(".glsl").write_text(SOURCE)
        self.compile()
        self.assertEqual(own.with_suffix(".spv~").read_bytes(), fragment("colour = tint;"))

    def test_files_as_people_save_them(self):
        self.write("edits/0123456789ABCDEF.FRAG.GLSL", "\ufeff" + SOURCE.replace("\n", "\r\n"))
        self.write("edits/sky.glsl", SOURCE)
        self.assertRegex(self.compile(), "ignoring .*sky.glsl")
        self.assertTrue((self.folder / f"{NAME}.spv").exists())
        self.write(f"{NAME}.spvasm", "")
        self.assertIn("remove one", self.compile(status=1))

    def test_errors_name_the_file_and_line(self):
        for extension, text, message in [
            ("glsl", SOURCE.replace("vec4(1)", "oops"), f"{NAME}.glsl:3: 'oops'"),
            ("glsl", SOURCE.encode("utf-16"), "UTF-8"),
            ("glsl", "// SPIR-V Version: 1.9\n" + SOURCE, "unknown SPIR-V version"),
            ("spvasm", "OpCapability Shader\nOp\x1bOops\n", f"{NAME}.spvasm:2:"),
            ("spvasm", "OpCapability Shader\n", "invalid SPIR-V"),
        ]:
            with self.subTest(message):
                file = self.write(f"{NAME}.{extension}", text)
                self.assertIn(message, self.compile(status=1))
                file.unlink()
                self.assertEqual(list(file.parent.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
