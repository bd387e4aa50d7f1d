"""What a dump says of draws, kernels and exits. The self-test's cases are the application."""

import json
import os
import time
import unittest

from launch_support import ON_SWIFTSHADER, OVER_TEST_DRIVER, TILES, LaunchTest


def counts(draws=0, vertices=0, indirect_commands=0, rounds=0):
    return {"draws": draws, "vertices": vertices, "indirect_commands": indirect_commands,
            "rounds": rounds}


class Dump(LaunchTest):
    def dump(self, feature, **variables):
        """Returns its pipelines. The self-test passes, so the dump has changed no picture."""
        self.underpass("selftest", "--only", feature, VK_UNDERPASS_DUMP_DIR="dump", **variables)
        return self.report("show", "dump")["pipelines"]

    def having(self, pipelines, role):
        return [pipeline for pipeline in pipelines if pipeline["role"] == role]

    def test_counts_draws_by_their_plan_and_adds_up_runs(self):
        for runs in 1, 2:
            (pipeline,) = self.having(self.dump("geometry_shader"), "application")
            self.assertEqual(pipeline["draws"], {"fused": counts(runs, 33 * runs),
                                                 "stored": counts(runs, 35 * runs)})
        self.assertIn("stored: 2 draws with 70 vertices", self.underpass("show", "dump")[0])

    def test_counts_native_and_indirect_draws(self):
        pipelines = self.having(self.dump("draw_parameters,multi_draw_indirect"), "application")
        self.assertEqual([pipeline["draws"] for pipeline in pipelines],
                         [{"native": counts(16, 384)}, {"native": counts(indirect_commands=1)}])

    def test_counts_rounds_and_keeps_to_its_limit_on_vertices(self):
        self.underpass("run", "--dump-dir", "dump", "--scratch-mib", "1", "--dump-vertices",
                       "tessellation_control", os.environ["TERRAIN"], "--size", "400")
        pipelines = self.having(self.report("show", "dump")["pipelines"], "application")
        self.assertGreater(sum(it["draws"]["stored"]["rounds"] for it in pipelines), 0)
        saved = pipelines[0]["saved_draws"][0]
        self.assertEqual(len(saved["vertices"]), 4095)
        self.assertGreater(saved["primitives"], 10000)

    def test_saves_what_chosen_draws_hand_to_the_rasterizer(self):
        for driver in {}, ON_SWIFTSHADER:
            pipelines = self.dump("geometry_shader,pipeline_library", **driver,
                                  VK_UNDERPASS_DUMP_VERTICES="geometry")
            self.assertEqual(sum(bool(it["saved_draws"]) for it in pipelines), 2 if driver else 1)
        for pipeline in filter(lambda it: it["saved_draws"], pipelines):
            upper, lower = pipeline["saved_draws"]
            self.assertEqual((upper["primitives"], lower["primitives"]), (52, 50))
            self.assertEqual(upper["outputs"], ["Position", "location 0 (colour)"])
            self.assertEqual([vertex["values"][0] for vertex in upper["vertices"][:2]],
                             [["-0.96875", "-0.96875", "0", "1"],
                              ["-0.78125", "-0.96875", "0", "1"]])
        output, _ = self.underpass("show", pipeline["id"], "--dump", "dump")
        self.assertIn("52 of 52 triangles", output)
        self.assertIn("0.1  (-0.78125, -0.96875, 0, 1)", output)

    def test_saves_eight_draws_of_a_pipeline_that_is_otherwise_native(self):
        pipelines = self.dump("draw_parameters", VK_UNDERPASS_DUMP_VERTICES="all")
        (pipeline,) = self.having(pipelines, "application")
        self.assertEqual([draw["primitives"] for draw in pipeline["saved_draws"]], [8] * 8)

    def test_reads_the_counts_of_very_many_pipelines_and_refuses_deep_nesting(self):
        self.dump("clip_distance")
        draws = self.folder / "dump/draws"
        (draws / "0000000000000000.json").write_text(
            json.dumps({"format": 1, "pipelines": {str(i): {} for i in range(500000)}}))
        (draws / "0000000000000001.json").write_text("[" * 10000000)
        (problem,) = self.report("show", "dump")["problems"]
        self.assertIn("1.json is nested too deeply", problem)

    def test_says_why_it_saves_no_vertices(self):
        _, errors = self.underpass("run", "--dump-vertices", "all", "true", status=2)
        self.assertIn("needs dump_dir", errors)
        _, errors = self.underpass("run", "--dump-dir", "dump", "--dump-vertices", "all", TILES,
                                   "2", **OVER_TEST_DRIVER, UNDERPASS_TEST_HIDE="device_addresses")
        self.assertIn("saves nothing, since the driver lacks bufferDeviceAddress", errors)

    def test_every_kernel_is_dumped_and_can_be_replayed(self):
        pipelines = self.dump("tessellation_shader,texture_compression_bc,transform_feedback")
        own = {it["notes"][0].split()[-1] for it in self.having(pipelines, "own_kernel")}
        self.assertLessEqual({"tessellate", "s3tc", "rgtc", "bc6h", "bc7", "capture", "tally"}, own)
        _, errors = self.underpass("replay", "dump", "--all")
        self.assertIn(f"created {len(pipelines)} of {len(pipelines)}", errors)

    def test_a_crash_in_a_kernel_of_the_layers_leaves_it_compiling(self):
        (kernel,) = self.having(self.dump("tessellation_shader"), "own_kernel")
        words = {file: set(memoryview(file.read_bytes()).cast("I"))
                 for file in self.folder.glob("dump/*/*.spv")}
        own = words.pop(self.folder / "dump" / kernel["stages"][0]["handed_down"])
        marker = max(own.difference(*words.values()))
        driver = {**OVER_TEST_DRIVER, "UNDERPASS_TEST_ABORT": str(marker)}
        self.underpass("selftest", "--only", "tessellation_shader", status=1, **driver,
                       VK_UNDERPASS_DUMP_DIR="crash")
        first = self.report("show", "crash")["pipelines"][0]
        self.assertEqual((first["status"], first["notes"]), ("compiling", kernel["notes"]))
        self.underpass("replay", "crash", status=-6, **driver)

    def test_the_commands_follow_a_shader_to_its_kernel(self):
        pipelines = self.dump("tessellation_shader")
        (pipeline,), kernels = (self.having(pipelines, role) for role in ("application", "kernel"))
        self.assertEqual([kernel["parent"] for kernel in kernels], [pipeline["id"]] * 3)
        control = pipeline["stages"][1]
        self.assertEqual(control["kernel"], kernels[1]["stages"][0]["handed_down"])
        kernel = control["kernel"].split("/")[1][:16]
        for name in control["hash"], kernel:
            output, _ = self.underpass("diff", name, "--dump", "dump", status=1)
            self.assertRegex(output, f"^--- {control['original']}\n\\+{{3}} {control['kernel']}")
        output, _ = self.underpass("edit", kernel, "--dump", "dump", "--replace-dir", "edits")
        self.assertEqual(output, f"edits/{control['hash']}.tesc.glsl\n")
        output, _ = self.underpass("show", pipeline["id"], "--dump", "dump")
        self.assertNotIn("streams, streams", output)
        self.assertEqual(output.count("why: "), 1)

    def test_diff_follows_a_fused_shader_to_the_raster_shader(self):
        vertex, geometry, _ = self.dump("geometry_shader")[0]["stages"]
        self.assertEqual(geometry["runs_in"], vertex["handed_down"])
        output, _ = self.underpass("diff", geometry["hash"], "--dump", "dump", status=1)
        self.assertIn("+++ " + vertex["handed_down"], output)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)

    def test_counts_the_last_draws_of_a_program_that_never_exits(self):
        self.start("run", "--dump-dir", "dump", TILES, "2", "--linger")
        self.wait_until(lambda: any(self.folder.glob("dump/draws/*.json"))
                        and "native: 2 draws" in self.underpass("show", "dump")[0])

    def start_a_compilation_that_never_ends(self):
        process = self.start("run", "--dump-dir", "dump", TILES, "2", "--exit-at-end-of-input",
                             **OVER_TEST_DRIVER, UNDERPASS_TEST_HANG="0x5EED0000")
        self.wait_until(lambda: any(self.folder.glob("dump/pipelines/*.json")))
        self.assertIn("never returned", self.underpass("show", "dump")[0])
        return process

    def test_an_exit_long_after_a_compilation_began_leaves_it_suspect(self):
        process = self.start_a_compilation_that_never_ends()
        time.sleep(21)
        process.communicate("")
        self.assertIn("never returned", self.underpass("show", "dump")[0])

    def test_an_exit_during_a_compilation_is_no_crash(self):
        process = self.start_a_compilation_that_never_ends()
        process.communicate("")
        self.assertEqual(process.returncode, 0)
        (file,) = self.folder.glob("dump/pipelines/*")
        self.assertTrue(json.loads(file.read_text())["exited"])
        output, _ = self.underpass("show", "dump")
        self.assertIn("cut short", output)
        self.assertNotIn("never returned", output)

    def test_a_forced_stage_is_emulated_in_chosen_pipelines_only(self):
        features = "geometry_shader,tessellation_shader"
        stages = "geometry", "tessellation_control"
        for chosen, native in stages, reversed(stages):
            self.underpass("selftest", "--only", features, VK_UNDERPASS_DUMP_DIR=chosen,
                           VK_UNDERPASS_EMULATE=features, VK_UNDERPASS_LOWER_FILTER=chosen)
            plans = {it["stages"][1]["stage"]: set(it["draws"]) for it in
                     self.having(self.report("show", chosen)["pipelines"], "application")}
            self.assertEqual(plans[native], {"native"})
            self.assertIn("stored", plans[chosen])


if __name__ == "__main__":
    unittest.main()
