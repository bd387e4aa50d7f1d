"""The JSON that release 0.1.0's subcommands print."""

import unittest

from launch_support import ON_SWIFTSHADER, OVER_TEST_DRIVER
from released_support import GEOMETRY, STORED, ReleasedTest, read_json

NATIVE = {"support": "native", "reason": None}
EMULATED = {"support": "emulated", "reason": str}


class Json(ReleasedTest):
    def bisect(self, script, status):
        return self.report("bisect", "--dump", "dump", "--", "sh", "-c", script, status=status)

    def test_show(self):
        released = read_json(STORED / "printed/show.json")
        self.expect_kept(released, self.report("show", "dump"))
        for pipeline in released["pipelines"]:
            self.expect_kept({"pipelines": [pipeline], "shaders": list, "problems": []},
                             self.report("show", pipeline["id"], "--dump", "dump"))
        (self.folder / "dump/pipelines/52ad100ac576e773.json").write_text("{")
        self.expect_kept({"problems": [str]}, self.report("show", "dump"))

    def test_info(self):
        self.expect_kept(read_json(STORED / "printed/info.json"),
                         self.report("info", "--specialize", "0=5", GEOMETRY))

    def test_doctor(self):
        report = self.report("doctor", **ON_SWIFTSHADER, VK_UNDERPASS_DISABLE="geometry_shader")
        self.expect_kept({
            "layer": {"manifest": str, "loads": True, "reason": None},
            "settings": {"disable": "geometry_shader"},
            "problems": [],
            "gpus": [{"name": str, "driver": str, "api_version": str, "hidden": list, "features": {
                "clip_distance": NATIVE,
                "cull_distance": NATIVE,
                "draw_parameters": EMULATED,
                "geometry_shader": {"support": "not available", "reason": str},
                "tessellation_shader": EMULATED,
                "VK_UNDERPASS_clip_planes": EMULATED}}]}, report)
        self.assertRegex(report["gpus"][0]["api_version"], r"^1\.\d+\.\d+$")

    def test_doctor_names_what_is_hidden(self):
        (gpu,) = self.report("doctor", VK_UNDERPASS_EMULATE="draw_parameters",
                             UNDERPASS_TEST_HIDE="device_addresses", **OVER_TEST_DRIVER)["gpus"]
        self.assertIn("VK_KHR_draw_indirect_count", gpu["hidden"])
        self.assertIn("drawIndirectCount", gpu["hidden"])

    def test_doctor_in_trouble(self):
        self.expect_kept(
            {"layer": {"manifest": str, "loads": False, "reason": str},
             "settings": {"log": "loud"}, "problems": [str], "gpus": []},
            self.report("doctor", status=1, VK_DRIVER_FILES="absent.json", VK_UNDERPASS_LOG="loud"))

    def test_bisect_that_finds_a_shader(self):
        report = self.bisect("case $VK_UNDERPASS_SKIP in e46a*) exit 0;; esac; exit 1", 0)
        self.expect_kept({
            "outcome": "found",
            "shader": {"hash": "e46afda3a733c50c", "stage": "vertex", "name": "distances.vert",
                       "pipelines": 1, "partners": ["f8972123b258608e"]},
            "settings": {"skip": "e46afda3a733c50c"},
            "shaders": 6}, report)
        for run in report["runs"]:
            self.expect_kept({"shaders": int, "settings": {"skip": str}, "grounds": str}, run)
        self.assertEqual({run["verdict"] for run in report["runs"]}, {"good", "bad"})

    def test_bisect_that_finds_none(self):
        for script, outcome, settings, verdict in (
                ("exit 1", "no_cure", None, "bad"),
                ("exit 0", "good_without_cure", None, "good"),
                ("exit 125", "not_judged", None, "not judged"),
                ("case $VK_UNDERPASS_SKIP in *..*) exit 0;; esac; exit 1",
                 "no_single_shader", {"skip": str}, "good")):
            report = self.bisect(script, 1)
            self.expect_kept({"outcome": outcome, "shader": None, "settings": settings}, report)
            self.assertIn(verdict, [run["verdict"] for run in report["runs"]])


if __name__ == "__main__":
    unittest.main()
