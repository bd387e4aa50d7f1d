"""Follows the recipes for finding a guilty shader, with a real application and real drivers."""

import unittest

from launch_support import ON_SWIFTSHADER, OVER_TEST_DRIVER, TILES, LaunchTest


def marker(tile):
    return hex(0x5EED0000 + tile)


class Cases(LaunchTest):
    def test_one_of_200_shaders_is_miscompiled(self):
        stack = {**OVER_TEST_DRIVER, "UNDERPASS_TEST_MISCOMPILE": marker(137)}
        report = self.report("bisect", "--try", "drop_relaxed_precision", "--", TILES, "200",
                             **stack)
        shader = report["shader"]
        self.assertEqual((shader["name"], shader["stage"]), ("tile 137", "fragment"))
        self.assertEqual(report["settings"], {"drop_relaxed_precision": shader["hash"]})
        self.assertEqual(report["shaders"], 200)
        self.assertLessEqual(len(report["runs"]), 10)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_the_compiler_crashes_on_one_shader(self):
        stack = {**OVER_TEST_DRIVER, "UNDERPASS_TEST_ABORT": marker(11)}
        report = self.report("bisect", "--", TILES, "20", "--unchecked", **stack)
        # Skipping the vertex shader, which all tiles share, would end the crash too.
        self.assertEqual(report["shader"]["name"], "tile 11")
        self.assertRegex(report["runs"][0]["grounds"], "^signal 6")
        self.assertEqual(report["shaders"], 13)
        self.assertLessEqual(len(report["runs"]), 4)
        output, _ = self.underpass("run", "--skip", report["settings"]["skip"], TILES, "20",
                                   status=1, **stack)
        self.assertIn("18 of 19", output)

    def test_the_compiler_hangs_on_one_shader(self):
        # The launcher's child is what hangs, and it would keep the output open.
        report = self.report("bisect", "--timeout", "5", "--", "sh", "-c", '"$@"; exit', "sh",
                             TILES, "20", "--unchecked", **OVER_TEST_DRIVER,
                             UNDERPASS_TEST_HANG=marker(11))
        self.assertEqual(report["shader"]["name"], "tile 11")
        self.assertEqual(report["runs"][0]["grounds"], "the timeout")

    def test_swiftshader_does_not_clip_a_depth_only_pass(self):
        application = ["--", TILES, "6", "--occluder"]
        self.underpass("run", *application)
        self.underpass("run", "--dump-dir", "dump", *application, status=1, **ON_SWIFTSHADER)
        self.underpass("run", "--emulate", "clip_distance", *application, **ON_SWIFTSHADER)
        output, _ = self.underpass("bisect", "--try", "clip_distance", "--dump", "dump",
                                   *application, **ON_SWIFTSHADER)
        self.assertRegex(output, "stage +vertex\n +name +occluder\n")
        cure = output.split("underpass ")[-1].split()[:-2]
        self.assertEqual(cure[:4], ["run", "--emulate", "clip_distance", "--lower-filter"])
        self.underpass(*cure, *application, **ON_SWIFTSHADER)


if __name__ == "__main__":
    unittest.main()
