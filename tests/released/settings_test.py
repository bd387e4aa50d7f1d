"""The settings of release 0.1.0: their keys, sources, values and defaults."""

import shutil
import unittest
from pathlib import Path
from typing import NamedTuple

from launch_support import LAYER
from released_support import ReleasedTest, application, read_json, records_in


class Setting(NamedTuple):
    type: str  # In the manifest, as is the default.
    default: object
    values: list[str]
    bad: str = "?"


FEATURES = ["clip_distance", "cull_distance", "draw_parameters", "geometry_shader",
            "tessellation_shader"]
SWITCH = Setting("BOOL", False, ["true", "false", "1", "0", "on", "off", "yes", "no"])
FILTER = Setting("STRING", "", [
    "all", "3fa9", "0123456789abcdef", "3fa9..7b00", "name:s?y[0-9]*", "-3fa9,!7b00",
    "vertex tessellation_control tessellation_evaluation geometry", "fragment,compute,task,mesh"])
SETTINGS = {
    "emulate": Setting("FLAGS", ["auto"], ["auto", "none", *FEATURES]),
    "disable": Setting("FLAGS", [], FEATURES),
    "exact_clipping": SWITCH._replace(default=True),  # The changelog tells of this default.
    "scratch_mib": Setting("INT", 256, ["1", "1024"]),
    "lower": Setting("FLAGS", [], ["patch_vertices", "vertex_id_add_base", "vertex_id_zero_base",
                                   "gs_counters"]),
    "lower_filter": FILTER,
    "clip_planes": Setting("STRING", "", ["1,0,0,0.2," * 7 + "0,1,0,0", "1 0 0 -2e-1 " * 2
                                          + "0 1 0 0"]),
    "clip_planes_mask": Setting("STRING", "", ["5", "0x5", "0b101"]),
    "clip_planes_vertex": Setting("STRING", "", ["3", "clipVertex"], bad=""),
    "clip_planes_append": SWITCH,
    "clip_planes_filter": FILTER,
    "dump_dir": Setting("SAVE_FOLDER", "", ["new"], bad=""),
    "dump_ir": SWITCH,
    "replace_dir": Setting("SAVE_FOLDER", "", ["replacements"], bad=""),
    "paint": FILTER,
    "paint_color": Setting("STRING", "1,0,1,1", ["1,0.5,0", "1 0.5 0 0.25"]),
    "skip": FILTER,
    "show_nan": FILTER,
    "show_clipped": FILTER,
    "zero_variables": FILTER,
    "drop_relaxed_precision": FILTER,
    "invariant_position": FILTER,
    "fold_spec_constants": FILTER,
    "log": Setting("ENUM", "warning", ["error", "warning", "info", "debug"]),
    "log_file": Setting("SAVE_FILE", "", ["log.txt"], bad=""),
}
FILE = "underpass_lowering."
SOURCES = ("VK_UNDERPASS_LOWERING_", "VK_UNDERPASS_", FILE)  # The first wins.


def nth_values(n):
    """Each setting's value number n, going round. No feature is both emulated and disabled."""
    return {key: setting.values[n % len(setting.values)] for key, setting in SETTINGS.items()}


ROUNDS = range(max(len(setting.values) for setting in SETTINGS.values()))


class Settings(ReleasedTest):
    def give(self, source, values):
        """Returns the variables to set."""
        if source != FILE:
            return {source + key.upper(): value for key, value in values.items()}
        (self.folder / "vk_layer_settings.txt").write_text(
            "".join(f"{FILE}{key} = {value}\n" for key, value in values.items()))
        return {}

    def lowered_with(self, **values):
        """What the driver gets for a shader with a distance, and what the layer says."""
        shutil.rmtree(self.folder / "new", ignore_errors=True)
        variables = self.give("VK_UNDERPASS_", {**values, "dump_dir": "new"})
        _, errors = self.underpass("run", *application("distances"), **variables)
        stages = records_in(self.folder / "new")["distances.vert"]["stages"]
        return [(stage["handed_down"], [step["ir"] for step in stage["plan"]])
                for stage in stages], errors

    def test_the_manifest_describes_them(self):
        manifest = Path(self.report("doctor")["layer"]["manifest"])
        self.assertEqual(manifest.parts[-3:], ("vulkan", "explicit_layer.d",
                                               "VkLayer_underpass.json"))
        layer = read_json(manifest)["layer"]
        self.assertEqual(layer["name"], LAYER)
        extensions = {one["name"]: one
                      for one in layer["instance_extensions"] + layer["device_extensions"]}
        self.expect_kept({"VK_EXT_layer_settings": dict, "VK_UNDERPASS_clip_planes": {
            "entrypoints": ["vkCmdSetClipPlanesUNDERPASS"]}}, extensions)

        described = {one["key"]: one for one in layer["features"]["settings"]}
        self.expect_kept({key: {"env": f"VK_UNDERPASS_{key.upper()}", "type": setting.type,
                                "default": setting.default}
                          for key, setting in SETTINGS.items()}, described)
        for key, setting in SETTINGS.items():
            if setting.type in ("FLAGS", "ENUM"):
                offered = {flag["key"] for flag in described[key]["flags"]}
                self.assertEqual(set(setting.values) - offered, set(), key)
        self.assertEqual(described["scratch_mib"]["range"]["min"], 1)
        self.assertGreaterEqual(described["scratch_mib"]["range"]["max"], 1024)

    def test_each_value_is_accepted(self):
        for n in ROUNDS:
            report = self.report("doctor", **self.give(SOURCES[n % 2], nth_values(n)))
            self.assertEqual(report["problems"], [])
            self.expect_kept(nth_values(n), report["settings"])

    def test_each_is_an_option_of_run_and_bisect(self):
        for n in ROUNDS:
            options = []
            for key, value in nth_values(n).items():
                options += ["--" + key.replace("_", "-")] + [value] * (SETTINGS[key].type != "BOOL")
            output, _ = self.underpass("run", *options, "--", "env")
            for key in SETTINGS:
                self.assertRegex(output, f"(?m)^VK_UNDERPASS_{key.upper()}=.")
        _, errors = self.underpass("bisect", *options, "--dump", "dump", "--", "false", status=1)
        self.assertIn("run 1: bad", errors)

    def test_the_layer_reads_each_from_each_source(self):
        bad = {key: setting.bad for key, setting in SETTINGS.items() if setting.bad}
        for number, source in enumerate(SOURCES):
            with self.subTest(source):
                paths = {"dump_dir": f"dump{number}", "replace_dir": "replacements",
                         "log_file": f"log{number}"}
                # `run` would hand the paths on under its own names.
                variables = self.give(source, {**bad, **paths})
                self.underpass("run", "env", *(f"{name}={value}" for name, value
                                               in variables.items()), *application("replaced"))
                log = (self.folder / paths["log_file"]).read_text()
                for key in bad:
                    self.assertRegex(log, rf"error: .*\b{key}\b.*\?")
                record = records_in(self.folder / paths["dump_dir"])["replaced.vert"]
                self.assertIsNotNone(record["stages"][1]["replacement"])

    def test_the_sources_keep_their_order(self):
        variables = {}
        for n, source in enumerate(reversed(SOURCES)):
            variables |= self.give(source, nth_values(n))
            self.expect_kept(nth_values(n), self.report("doctor", **variables)["settings"])

    def test_the_layer_starts_from_the_defaults(self):
        asked = {"paint": "all", "clip_planes": "1,0,0,0", "skip": "0000"}
        defaults = {"emulate": "auto", "exact_clipping": "true", "scratch_mib": "256",
                    "clip_planes_append": "false", "dump_ir": "false", "paint_color": "1,0,1,1",
                    "log": "warning"}
        unset = self.lowered_with(**asked)
        self.assertEqual(unset, self.lowered_with(**asked, **defaults))
        for key, other in (("emulate", "clip_distance"), ("clip_planes_append", "true"),
                           ("dump_ir", "true"), ("paint_color", "1,0,1,0.5"), ("log", "error"),
                           ("log", "info")):
            self.assertNotEqual(unset, self.lowered_with(**asked, **{key: other}), key)


if __name__ == "__main__":
    unittest.main()
