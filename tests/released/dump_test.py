"""Release 0.1.0's dump opens, and the layer still writes the same one."""

import ctypes
import json
import unittest

from released_support import STORED, ReleasedTest, application, records_in

RECORDS = records_in(STORED / "dump")
SETTINGS_FILE = {"VK_LAYER_SETTINGS_PATH": str(STORED / "vk_layer_settings.txt")}
STAGE_FIELDS_IN_ID = ("original", "handed_down", "entry_point", "specialization")

XXH3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
XXH3.argtypes, XXH3.restype = (ctypes.c_char_p, ctypes.c_size_t), ctypes.c_uint64


def hash_of(data):
    return f"{XXH3(data, len(data)):016x}"


def id_of(record):
    parts = [[record[key] for key in ("device", "recipe", "state", "error")],
             *([stage[key] for key in STAGE_FIELDS_IN_ID] for stage in record["stages"])]
    return hash_of("".join(json.dumps(part, indent=1, sort_keys=True) + "\n"
                           for part in parts).encode())


class Reading(ReleasedTest):
    def test_it_is_whole(self):
        self.assertEqual(len(RECORDS), 9)
        for record in RECORDS.values():
            self.assertEqual(id_of(record), record["id"])
        for file in STORED.glob("dump/*/*.spv"):
            self.assertEqual(hash_of(file.read_bytes()), file.name[:16])

    def test_show_prints_each_pipeline_and_shader(self):
        for record in RECORDS.values():
            output, _ = self.underpass("show", record["id"], "--dump", "dump")
            for stage in record["stages"]:
                for step in stage["plan"]:
                    self.assertIn(step["reason"], output)
        for file in STORED.glob("dump/*/*.spv"):
            self.assertIn("void main()", self.underpass("show", file)[0])

    def test_diff_compares_each_pipeline(self):
        for name, status in (("unchanged.vert", 0), ("compute.comp", 0), ("distances.vert", 1),
                             ("replaced.vert", 1), ("planes.vert", 1), ("geometry.vert", 1)):
            self.underpass("diff", RECORDS[name]["id"], "--dump", "dump", status=status)

    def test_the_report_has_each_pipeline_and_shader(self):
        page, errors = self.underpass("report", "dump", "-o", "-")
        self.assertEqual(errors, "")
        for file in (*STORED.glob("dump/pipelines/*"), *STORED.glob("dump/*/*.spv")):
            self.assertIn(file.name[:16], page)

    def test_the_driver_creates_each_pipeline(self):
        self.assertIn("created 8 of 8", self.underpass("replay", "dump", "--all")[1])

    def test_run_knows_which_replacement_it_compiled(self):
        source = self.folder / "replacements/057a911a2cf80006.frag.glsl"
        self.assertEqual(self.underpass("run", "--replace-dir", "replacements", "true")[1], "")
        source.unlink()
        self.underpass("run", "--replace-dir", "replacements", "true")
        self.assertFalse(source.with_suffix(".spv").exists())


class Writing(ReleasedTest):
    """Repeats the three runs that made the stored dump, with that release's defaults."""

    def dump(self, options, pipelines, same_code="*", **variables):
        self.underpass("run", "--dump-dir", "new", *options, "--", *application(*pipelines),
                       **SETTINGS_FILE, VK_UNDERPASS_EXACT_CLIPPING="false", **variables)
        records = records_in(self.folder / "new")
        for record in records.values():
            self.assertEqual(id_of(record), record["id"])
            self.assertTrue((self.folder / f"new/pipelines/{record['id']}.json").exists())
        for file in self.folder.glob(f"new/{same_code}/*.spv"):
            stored = STORED / "dump" / file.parent.name / file.name
            self.assertTrue(stored.exists(), f"the release did not write {file.name}")
            self.assertEqual(file.read_bytes(), stored.read_bytes())
        return records

    def expect_as_released(self, records, names):
        self.assertCountEqual(records, names)
        for name, record in records.items():
            with self.subTest(name):
                released = RECORDS[name]
                for stage in record["stages"]:
                    for file in filter(None, (step["ir"] for step in stage["plan"])):
                        self.assertTrue((self.folder / "new" / file).read_text())
                # As it would be on the GPU that made the stored dump.
                self.expect_kept({key: type(value) for key, value in released["device"].items()},
                                 record["device"])
                moved = json.loads(json.dumps(record).replace(record["id"], released["id"]))
                moved["device"] |= released["device"]
                self.expect_kept(released, moved,
                                 free=("started", "lowering_ms", "driver_ms", "detail"))
                self.assertEqual(id_of(moved), released["id"])

    def test_ordinary_pipelines(self):
        records = self.dump([], ["unchanged", "distances", "compute", "replaced", "planes"])
        self.expect_as_released(records, ["unchanged.vert", "distances.vert", "compute.comp",
                                          "replaced.vert", "planes.vert"])

    def test_a_refused_pipeline(self):
        records = self.dump(["--clip-planes-vertex", "absent"], ["planes_refused"])
        self.expect_as_released(records, ["planes_refused.vert"])

    def test_an_emulated_stage_and_its_kernels(self):
        # The code that the layer makes for a stage is free to change, and the ids with it.
        records = self.dump(["--emulate", "geometry_shader"], ["geometry"], same_code="shaders",
                            VK_UNDERPASS_DUMP_IR="false", VK_UNDERPASS_FUSE_STAGES="false")
        self.assertCountEqual(records, [
            "geometry.vert", 'kernel for vertex shader fa2e3b020d648ca3 "main"',
            'kernel for geometry shader d61d146df89fdad7 "main"'])
        for name, record in records.items():
            self.expect_kept(RECORDS[name], record, free=(
                "id", "started", "lowering_ms", "driver_ms", "detail", "device", "recipe",
                "handed_down", "kernel"))


if __name__ == "__main__":
    unittest.main()
