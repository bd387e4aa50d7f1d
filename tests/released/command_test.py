"""The flags, defaults and exit statuses of release 0.1.0's subcommands."""

import shlex
import unittest

from released_support import CLIPPING_VERTEX, FRAGMENT, GEOMETRY, VERTEX, ReleasedTest

SUBCOMMANDS = "run doctor bisect show diff edit report replay opt info".split()
CURES = ("skip zero_variables drop_relaxed_precision invariant_position fold_spec_constants "
         "patch_vertices vertex_id_add_base vertex_id_zero_base gs_counters clip_distance "
         "cull_distance draw_parameters geometry_shader tessellation_shader").split()
PLANES = "--clip-planes 1,0,0,0.2,0,-1,0,0.4"
PACK = f"opt {CLIPPING_VERTEX} --print --lower pack_clip_distances"
TEST = f"opt {FRAGMENT} --print --lower test_clip_distances"
IF_SKIPPED = "-- sh -c 'case $VK_UNDERPASS_SKIP in e46a*|all) exit 0;; esac; exit 1'"


class Command(ReleasedTest):
    def expect(self, line, status=0, pattern="", **options):
        """Returns the standard output."""
        with self.subTest(line):
            output, errors = self.underpass(*shlex.split(line), status=status, **options)
            self.assertRegex(output + errors, pattern or "(?s).*")
            return output

    def expect_default(self, line, default, other, status=0):
        unset = self.expect(line, status)
        self.assertEqual(unset, self.expect(f"{line} {default}", status))
        self.assertNotEqual(unset, self.expect(f"{line} {other}", status))

    def test_help_and_bad_usage(self):
        self.expect("--version", 0, r"^\d+\.\d+\.\d+\n")
        self.expect("", 2)
        for name in ("", *SUBCOMMANDS):
            self.expect(f"{name} --help", 0, f"underpass {name}")
            self.expect(f"{name} -h", 0, f"underpass {name}")
            self.expect(f"{name} --no-such-flag", 2)

    def test_run(self):
        self.expect("run -- sh -c 'exit 42'", 42)
        self.expect("run -- ./absent", 127)
        self.expect(f"run -- {VERTEX}", 126)
        self.expect("run --log loud -- true", 2)
        (self.folder / "replacements/057a911a2cf80006.frag.glsl").write_text("no shader")
        self.expect("run --replace-dir replacements -- true", 1)

    def test_doctor(self):
        self.expect("doctor", 0, "clip_distance +native")
        self.expect("doctor", 1, VK_UNDERPASS_LOG="loud")
        self.expect("doctor", 1, VK_DRIVER_FILES="absent.json")

    def test_bisect(self):
        self.expect(f"bisect --dump dump {IF_SKIPPED}", 0, "e46afda3a733c50c")
        self.expect(f"bisect --dump dump --try zero_variables,skip {IF_SKIPPED}", 0)
        self.expect("bisect --dump dump --test 'test -e cured' -- sh -c "
                    "'rm -f cured; case $VK_UNDERPASS_SKIP in e46a*) touch cured;; esac'", 0)
        self.expect("bisect --dump dump --ask -- true", 1, answers="n\n")
        self.expect("bisect --ask --test true -- true", 2)
        for cure in CURES:
            self.expect(f"bisect --dump dump --try {cure} -- false", 1, "run 1: bad")

    def test_show(self):
        self.expect("show dump", 0, "52ad100ac576e773")
        self.expect(f"show {FRAGMENT}", 0, "color = tint;")
        for option in ("-d", "--dump", "--dump-dir"):
            self.expect(f"show f897 {option} dump", 0, "color = tint;")
        self.expect("show f897.frag", 0, "color = tint;", VK_UNDERPASS_DUMP_DIR="dump")
        self.expect("show f897 -d dump --as asm", 0, "OpEntryPoint Fragment")
        self.expect_default("show f897 -d dump", "--as glsl", "--as ir")
        self.expect("show 0000 -d dump", 1)

    def test_diff(self):
        self.expect(f"diff {VERTEX} {VERTEX}", 0)
        for option in ("-d", "--dump", "--dump-dir"):
            self.expect(f"diff fa2e e46a {option} dump", 1, r"\n\+.*gl_ClipDistance")
        self.expect("diff e46a --as asm", 1, r"\n-.*ClipDistance", VK_UNDERPASS_DUMP_DIR="dump")
        self.expect_default("diff e46a -d dump", "--as glsl", "--as ir", 1)
        self.expect_default("diff e46a -d dump --as asm", "-U 3", "--unified 2", 1)
        self.expect("diff 0000 -d dump", 2)

    def test_edit(self):
        file = self.folder / "edits/f8972123b258608e.frag.glsl"
        self.expect("edit f897 -d dump --replace-dir edits", 0, file.name)
        for flag in ("-f", "--force"):
            file.write_text("mine")
            self.expect("edit f897 --dump dump --replace-dir edits --as glsl")
            self.assertEqual(file.read_text(), "mine")
            self.expect(f"edit f897 --dump-dir dump --replace-dir edits {flag}")
            self.assertIn("color = tint;", file.read_text())
        self.expect("edit fa2e --as asm", 0, "edits/fa2e3b020d648ca3.vert.spvasm",
                    VK_UNDERPASS_DUMP_DIR="dump", VK_UNDERPASS_REPLACE_DIR="edits")
        self.expect("edit 0000 -d dump --replace-dir edits", 1)

    def test_report(self):
        self.expect("report", VK_UNDERPASS_DUMP_DIR="dump")
        self.expect("report dump --output page.html")
        page = self.expect("report dump -o -", 0, "52ad100ac576e773")
        for name in ("report.html", "page.html"):
            self.assertEqual((self.folder / name).read_text(), page)
        self.expect("report absent", 1)

    def test_replay(self):
        self.expect("replay dump 52ad --gpu 0 --drop-missing --keep-layer", 0, "52ad100ac576e773")
        self.expect("replay dump 7b84 --export one")
        self.expect("replay one", 0, "678f10dc40d7ec93")
        self.expect("replay dump", 1, "52ad100ac576e773")
        self.expect("replay dump 52ad --gpu 9", 1)
        self.expect("replay absent", 1)

    def test_opt(self):
        self.expect(f"opt {VERTEX} -o a.spv --validate")
        with open(self.folder / "a.spv") as module:
            self.expect("opt - --output b.spv", stdin=module)
        self.expect(f"run -- sh -c '\"$0\" opt b.spv -o - | cmp - {VERTEX}' '{self.command}'")
        self.expect_default(f"opt {GEOMETRY} --print", "--specialize 0=4", "--specialize 0=5")
        self.expect_default(f"opt {GEOMETRY} --print", "--entry geometry:main", "--simplify")
        self.expect("opt absent.spv --print", 1)

    def test_opt_lowerings(self):
        for file, name in ((VERTEX, "vertex_id_add_base"), (VERTEX, "vertex_id_zero_base"),
                           (GEOMETRY, "gs_counters"), (CLIPPING_VERTEX, "pack_clip_distances"),
                           (FRAGMENT, "test_clip_distances")):
            self.expect(f"opt {file} --print --lower {name}", 0, f"{name}: changed")
        for size in ("3", "dynamic"):
            self.expect(f"opt {FRAGMENT} --print --lower patch_vertices,draw_parameters "
                        f"--patch-vertices {size}", 0,
                        "patch_vertices: unchanged\ndraw_parameters: unchanged")
        self.expect_default(PACK, "--location 14", "--location 13")
        for samples in (2, 4, 8, 16):
            self.expect_default(TEST, "--samples 1", f"--samples {samples}")

    def test_opt_planes(self):
        line = f"opt {VERTEX} --print {PLANES}"
        self.expect_default(line, "--clip-mask 3", "--clip-mask 0b10")
        self.expect_default(f"{line} --clip-vertex tint", "", "--keep-clip-vertex")
        self.assertEqual(self.expect(f"{line} --clip-vertex 0"),
                         self.expect(f"{line} --clip-vertex tint"))
        line = f"opt {CLIPPING_VERTEX} --print {PLANES}"
        self.expect(line, 0, "clip_planes: unchanged")
        self.expect(f"{line} --append-planes", 0, "clip_planes: changed")

    def test_info(self):
        with open(self.folder / GEOMETRY) as module:
            self.expect("info -", 0, "triangle_strip", stdin=module)
        self.expect_default(f"info {GEOMETRY}", "--specialize 0=4", "--specialize 0=5")
        self.expect("info absent.spv", 1)


if __name__ == "__main__":
    unittest.main()
