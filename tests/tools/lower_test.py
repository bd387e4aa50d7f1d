"""Runs the lowerings of `underpass opt` as a user does. Usage: lower_test.py UNDERPASS GLSLANG"""

import subprocess
import sys
import tempfile
import unittest

UNDERPASS, GLSLANG = sys.argv[1:3]


def compile_glsl(stage, source):
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run([GLSLANG, "-V", "--stdin", "-S", stage, "-o", output.name],
                       input=f"#version 460\n{source}".encode(), capture_output=True, check=True)
        return output.read()


VERTEX = compile_glsl("vert", """
    layout(location = 3) out vec3 eye;
    layout(location = 14) out float shade;
    void main() { gl_Position = vec4(gl_VertexIndex); eye = vec3(1); shade = 0; }""")
CLIPPING = compile_glsl("vert", "void main() { gl_Position = vec4(1); gl_ClipDistance[0] = 1; }")
CONTROL = compile_glsl("tesc", """
    layout(vertices = 4) out;
    void main() { gl_TessLevelOuter[0] = gl_PatchVerticesIn; }""")
GEOMETRY = compile_glsl("geom", """
    layout(points) in;
    layout(points, max_vertices = 9) out;
    void main() { EmitVertex(); }""")
FRAGMENT = compile_glsl("frag", "void main() {}")


class LowerTest(unittest.TestCase):
    def opt(self, module, arguments, status=0):
        words = arguments.split() if isinstance(arguments, str) else arguments
        process = subprocess.run([UNDERPASS, "opt", "--validate", *words, "-"],
                                 input=module, capture_output=True)
        self.assertEqual(process.returncode, status, process.stderr)
        return process.stdout, process.stderr.decode()

    def printed(self, module, arguments):
        return self.opt(module, f"--print {arguments}")[0].decode()

    def test_reports_whether_anything_changed(self):
        for name, arguments, changes, stays in [
            ("clip_planes", "--clip-planes -1,0,0,0", VERTEX, CLIPPING),
            ("clip_planes", "--clip-planes 1,0,0,0 --append-planes", CLIPPING, CONTROL),
            ("patch_vertices", "--lower patch_vertices --patch-vertices 3", CONTROL, VERTEX),
            ("patch_vertices", "--lower patch_vertices --patch-vertices dynamic", CONTROL, VERTEX),
            ("vertex_id_add_base", "--lower vertex_id_add_base", VERTEX, CLIPPING),
            ("vertex_id_zero_base", "--lower vertex_id_zero_base", VERTEX, FRAGMENT),
            ("draw_parameters", "--lower draw_parameters,vertex_id_add_base", VERTEX, CLIPPING),
            ("gs_counters", "--lower gs_counters", GEOMETRY, VERTEX),
            ("pack_clip_distances", "--lower pack_clip_distances", CLIPPING, FRAGMENT),
            ("test_clip_distances", "--lower test_clip_distances", FRAGMENT, VERTEX),
        ]:
            for module, word in [(changes, "changed"), (stays, "unchanged")]:
                with self.subTest(arguments, word=word):
                    result, report = self.opt(module, f"-o - {arguments}")
                    self.assertIn(f"{name}: {word}\n", report)
                    self.assertEqual(result == module, word == "unchanged")

    def test_leaves_patch_vertices_that_are_not_known(self):
        self.assertEqual(self.opt(CONTROL, "-o - --lower patch_vertices")[0], CONTROL)

    def test_takes_options_as_people_type_them(self):
        clean = self.opt(VERTEX,
                         "-o - --lower vertex_id_add_base,gs_counters --clip-planes 1,0,0,.5")
        typed = self.opt(VERTEX, ["-o", "-", "--lower", "GS_Counters, Vertex_Id_Add_Base",
                                  "--clip-planes", " 1, 0, 0, 5E-1 "])
        self.assertEqual(typed, clean)

    def test_ends_the_array_at_the_highest_enabled_plane(self):
        planes = ",".join(["1,0,0,0"] * 5)
        self.assertIn("array<f32, 3>> = Variable Output [BuiltIn ClipDistance]",
                      self.printed(VERTEX, f"--clip-planes {planes} --clip-mask 0b101"))

    def test_drops_the_clip_vertex_unless_it_is_kept(self):
        options = "--clip-planes 1,0,0,0 --clip-vertex eye"
        self.assertNotIn("Location 3", self.printed(VERTEX, options))
        self.assertIn("Location 3", self.printed(VERTEX, f"{options} --keep-clip-vertex"))

    def test_does_not_count_a_dropped_clip_vertex_against_the_limit(self):
        full = compile_glsl("vert", """
            layout(location = 0) out vec4 rest[30];
            layout(location = 30) out vec4 eye;
            void main() { gl_Position = eye = rest[0] = vec4(1); }""")
        options = "--clip-planes 1,0,0,0 --clip-vertex eye"
        self.opt(full, options)
        self.assertIn("129 output", self.opt(full, f"{options} --keep-clip-vertex", status=1)[1])

    def test_fixes_a_length_that_the_result_depends_on(self):
        sized = compile_glsl("frag", """
            layout(constant_id = 0) const int count = 1;
            in float gl_ClipDistance[count];
            void main() { gl_FragDepth = gl_ClipDistance[count - 1]; }""")
        self.assertIn("SpecId", self.printed(sized, ""))
        self.assertNotIn("SpecId", self.printed(sized, "--lower test_clip_distances"))

    def test_reuses_the_shaders_base_vertex(self):
        module = compile_glsl(
            "vert", "void main() { gl_Position = vec4(gl_VertexIndex, gl_BaseVertex, 0, 1); }")
        self.assertEqual(
            self.printed(module, "--lower vertex_id_add_base").count("BuiltIn BaseVertex"), 1)

    def test_names_the_cause_of_a_refusal(self):
        for arguments, message in [
            ("--clip-planes " + ",".join(["1,0,0,0"] * 9), "at most 8 planes"),
            ("--clip-planes 1,0,0,0,5", "there are 5"),
            ("--clip-planes 1,0,0,nan", "not a finite number"),
            ("--clip-planes 1,0,0,0 --clip-mask 2", "enables plane 1"),
            ("--clip-planes 1,0,0,0 --clip-vertex 7", 'no output at location 7; .* 3 "eye"'),
            ("--clip-planes 1,0,0,0 --clip-vertex shade", "must be a vec3 or a vec4"),
            ("--clip-mask 1", "needs --clip-planes"),
            ("--lower vertex_id_add_base,vertex_id_zero_base", "undo each other"),
            ("--lower patch_vertices --patch-vertices 0", "from 1 to 64"),
            ("--patch-vertices 3", "needs --lower patch_vertices"),
            ("--lower pack_clip_distances", "location 14 is not free"),
            ("--lower gs_counters --entry other", "one of vertex:main"),
        ]:
            with self.subTest(arguments):
                self.assertRegex(self.opt(VERTEX, arguments, status=1)[1], message)
        self.assertIn("gs_counters", self.opt(VERTEX, "--lower counters", status=2)[1])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
