"""Tests `underpass selftest`, on drivers that work and on drivers that do not."""

import os
import re
import unittest
from pathlib import Path

from launch_support import ON_SWIFTSHADER, OVER_TEST_DRIVER, LaunchTest

PROFILES = sorted(Path(__file__).parents[1].glob("support/test_driver/profiles/*.ini"))
MIXER = "0x9E3779B1"  # Every shader that computes a colour has it, and no reference does.
TWO = ("--only", "geometry_shader,fill_mode_non_solid")


class Selftest(LaunchTest):
    def lines(self, *arguments, **options):
        """Returns what it says of each feature."""
        output, _ = self.underpass("selftest", *arguments, **options)
        return dict(re.findall(r"^ *\d+/\d+ +(\S+) +(.*)", output, re.MULTILINE))

    def expect_all_right(self, **variables):
        """All that the layer can emulate is drawn, with no fault in the log."""
        def features(**more):
            report = self.report("doctor", **variables, **more)["gpus"][0]["features"]
            return {name: feature["support"] for name, feature in report.items()}

        usual = features()
        forced = features(VK_UNDERPASS_EMULATE=",".join(filter(str.islower, usual)))
        self.assertGreater(list(forced.values()).count("emulated"), 20)
        lines = self.lines("-o", "page.html", **variables)
        self.assertEqual({name: re.split(",|: the", line)[0] for name, line in lines.items()}, {
            name: "ok: emulated" if usual[name] == "emulated" else
            "ok: forced" if forced[name] == "emulated" else "not tested" for name in usual})
        page = (self.folder / "page.html").read_text()
        self.assertEqual(re.findall(".*(?:violation|Validation Error|: error).*", page), [])

    def test_lavapipe_with_validation(self):
        self.expect_all_right(VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation",
                              VK_LAYER_PATH=os.environ["VALIDATION"],
                              VK_LAYER_ENABLES="VK_VALIDATION_FEATURE_ENABLE_"
                                               "SYNCHRONIZATION_VALIDATION_EXT")

    def test_swiftshader(self):
        self.expect_all_right(**ON_SWIFTSHADER)

    def test_every_played_driver(self):
        self.assertTrue(PROFILES)
        for profile in PROFILES:
            with self.subTest(profile.stem):
                self.expect_all_right(**OVER_TEST_DRIVER, UNDERPASS_TEST_PLAY=profile.stem)

    def test_a_compiler_that_is_wrong_crashes_or_hangs(self):
        for fault, remark in (("MISCOMPILE", r"\d+ pixels differ"), ("ABORT", "crashed: Aborted"),
                              ("EXIT", "exited with status 0"),
                              ("HANG", "hung: it was stopped after 8 s")):
            lines = self.lines(*TWO, "--timeout", "8", status=1, **OVER_TEST_DRIVER,
                               **{f"UNDERPASS_TEST_{fault}": MIXER})
            self.assertRegex(lines["geometry_shader"], "^FAILED: .*" + remark)
            self.assertRegex(lines["fill_mode_non_solid"], "^ok")

    def test_a_feature_that_a_wrapper_fakes_is_tested_only_if_it_is_emulated(self):
        wrapper = {**OVER_TEST_DRIVER, "UNDERPASS_TEST_HIDE": "vortek"}
        self.assertRegex(self.lines(*TWO, **wrapper)["fill_mode_non_solid"], "^ok: emulated")
        lines = self.lines(*TWO, **wrapper, VK_UNDERPASS_DISABLE="fill_mode_non_solid")
        self.assertRegex(lines["fill_mode_non_solid"], "^not tested")

    def test_needs_no_checkout(self):
        self.use_moved_installation()
        self.assertRegex(self.lines("--only", "Clip_Distance")["clip_distance"], "^ok")

    def test_says_why_it_cannot_start(self):
        for arguments, variables, status, cause in (
                (["--gpu", "9"], {}, 1, "there is no GPU 9"),
                (["-o", "absent/page.html"], {}, 1, "absent/page.html"),
                (["--only", "fog"], {}, 2, "fog"),
                ([], {"VK_UNDERPASS_LOG": "loud"}, 1, "VK_UNDERPASS_LOG"),
                ([], {"VK_DRIVER_FILES": "absent.json"}, 1, "no Vulkan driver")):
            self.assertIn(cause, self.underpass("selftest", *arguments, status=status,
                                                **variables)[1])

    def test_the_page_says_why_it_cannot_start(self):
        self.underpass("selftest", "-o", "page.html", status=1, VK_DRIVER_FILES="absent.json")
        self.assertIn("no Vulkan driver", (self.folder / "page.html").read_text())


if __name__ == "__main__":
    unittest.main()
