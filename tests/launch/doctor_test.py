"""Tests `underpass doctor`."""

import unittest

from launch_support import LAYER, ON_SWIFTSHADER, OVER_TEST_DRIVER, LaunchTest

PLANES = "VK_UNDERPASS_clip_planes"


class Doctor(LaunchTest):
    def gpu(self, **variables):
        """Returns each feature as "support: reason", and what is hidden."""
        report = self.report("doctor", **variables)
        self.assertTrue(report["layer"]["loads"])
        (gpu,) = report["gpus"]
        features = {name: ": ".join(filter(None, (feature["support"], feature["reason"])))
                    for name, feature in gpu["features"].items()}
        return features, gpu["hidden"]

    def has_shader_objects(self):
        """Lavapipe 22.3 has nothing that a stage must hide."""
        return not self.report("doctor")["gpus"][0]["api_version"].startswith("1.3.")

    def expect_no_layer(self, reason, **variables):
        report = self.report("doctor", status=1, **variables)
        self.assertFalse(report["layer"]["loads"])
        self.assertRegex(report["layer"]["reason"], reason)
        return report

    def test_a_driver_that_lacks_nothing(self):
        features, hidden = self.gpu()
        self.assertRegex(features.pop(PLANES), "^emulated")
        self.assertEqual(set(features.values()), {"native"})
        self.assertEqual(hidden, [])

    def test_swiftshader(self):
        output, _ = self.underpass("doctor", **ON_SWIFTSHADER)
        self.assertIn("SwiftShader", output)
        self.assertRegex(output, "clip_distance +native")
        self.assertRegex(output, "draw_parameters +emulated: the driver lacks it")
        self.assertRegex(output, "geometry_shader +emulated: the driver lacks it")
        self.assertRegex(output, "tessellation_shader +emulated: the driver lacks it")
        self.assertRegex(output, "primitives_generated_query +emulated")

    def test_says_that_dxvk_does_not_start_on_swiftshader(self):
        output, _ = self.underpass("doctor", **ON_SWIFTSHADER)
        self.assertRegex(output, "DXVK 3 +does not start +does not start\n +still missing: "
                                 ".*dualSrcBlend")

    def test_gives_each_clients_level_alone_and_with_the_layer(self):
        def clients(**variables):
            return self.report("doctor", **OVER_TEST_DRIVER, **variables)["gpus"][0]["clients"]

        self.assertEqual(clients(UNDERPASS_TEST_HIDE="tessellation,vertex_stores")["dxvk_2_6"], {
            "name": "DXVK 2.1 to 2.6", "alone": "10_1", "with_layer": "11_1", "missing": [],
            "missing_alone": ["tessellationShader", "vertexPipelineStoresAndAtomics"]})
        mali = clients(UNDERPASS_TEST_PLAY="panvk-g52")
        self.assertEqual((mali["dxvk_2_6"]["alone"], mali["dxvk_2_6"]["with_layer"]),
                         (None, "11_1"))
        self.assertIn("descriptorIndexing", mali["dxvk_3"]["missing"])
        self.assertIn("maxComputeWorkGroupInvocations>=1024", mali["zink"]["missing"])
        self.assertIn("maxPerStageDescriptorUpdateAfterBindSampledImages>=1000000",
                      clients(UNDERPASS_TEST_PLAY="arm-g57-r49")["vkd3d_proton"]["missing"])

    def test_lists_hidden_features_and_lowered_limits(self):
        _, hidden = self.gpu(VK_UNDERPASS_EMULATE="robust_buffer_access2")
        self.assertIn("maxPushDescriptors above 31", hidden)

    def test_a_feature_that_is_hidden_is_not_called_native(self):
        features, _ = self.gpu(**OVER_TEST_DRIVER,
                               UNDERPASS_TEST_HIDE="device_addresses,draw_parameters")
        self.assertRegex(features["draw_indirect_count"], "^not available: .* hides it")

    def test_names_what_an_emulated_stage_hides(self):
        _, hidden = self.gpu(VK_UNDERPASS_EMULATE="geometry_shader")
        self.assertNotIn("pipelineStatisticsQuery", hidden)
        self.assertEqual("VK_EXT_shader_object" in hidden, self.has_shader_objects())

    def test_says_that_a_wrapper_is_not_trusted(self):
        for wrapper in "vortek", "arm_wrapper":
            features, _ = self.gpu(**OVER_TEST_DRIVER, UNDERPASS_TEST_HIDE=wrapper)
            self.assertRegex(features["fill_mode_non_solid"], "^emulated: a wrapper")
            self.assertRegex(features["clip_distance"], "^emulated: a wrapper")
            self.assertEqual(features["geometry_shader"], "native")

    def test_says_why_a_stage_cannot_be_emulated(self):
        features, _ = self.gpu(**OVER_TEST_DRIVER, UNDERPASS_TEST_HIDE="geometry,device_addresses")
        self.assertRegex(features["geometry_shader"], "^not available: .*bufferDeviceAddress")

    def test_a_poorer_driver_with_the_layer_already_enabled(self):
        stack = {**OVER_TEST_DRIVER, "UNDERPASS_TEST_HIDE": "clip_distance,draw_parameters"}
        stack["VK_INSTANCE_LAYERS"] = f"{LAYER}:{stack['VK_INSTANCE_LAYERS']}"
        features, hidden = self.gpu(**stack, VK_UNDERPASS_EMULATE="cull_distance")
        self.assertEqual(features["clip_distance"], "emulated: the driver lacks it")
        self.assertRegex(features["cull_distance"], "^emulated: the driver has it")
        self.assertNotIn("drawIndirectCount", hidden)
        stack["UNDERPASS_TEST_HIDE"] += ",device_addresses"
        _, hidden = self.gpu(**stack)
        self.assertIn("VK_KHR_draw_indirect_count", hidden)
        self.assertIn("drawIndirectCount", hidden)

    def test_says_what_cannot_be_emulated_and_why(self):
        stack = {**OVER_TEST_DRIVER, "UNDERPASS_TEST_HIDE": "clip_distance"}
        features, _ = self.gpu(**stack, VK_UNDERPASS_DISABLE="clip_distance")
        self.assertRegex(features["clip_distance"], "^not available: .*disable")
        self.assertEqual(features[PLANES], "not available: it needs clip_distance")
        features, _ = self.gpu(**stack, VK_UNDERPASS_EMULATE="none")
        self.assertRegex(features["clip_distance"], "^not available: .*none")
        features, _ = self.gpu(**OVER_TEST_DRIVER, UNDERPASS_TEST_HIDE="device_addresses")
        self.assertRegex(features[PLANES], "^not available: .*bufferDeviceAddress")

    def test_a_driver_with_only_the_khr_form_of_divisors(self):
        name = "vertex_attribute_divisor"
        for item in ("divisor_first_instance", "divisor_ext"):
            stack = {**OVER_TEST_DRIVER, "UNDERPASS_TEST_HIDE": item}
            features, hidden = self.gpu(**stack)
            self.assertRegex(features[name], "^emulated: the driver lacks it")
            self.assertEqual("VK_EXT_shader_object" in hidden,
                             item == "divisor_first_instance" and self.has_shader_objects())
        self.assertEqual(hidden, [])
        features, _ = self.gpu(**stack, VK_UNDERPASS_DISABLE=name)
        self.assertRegex(features[name], "^not available: .*disable")

    def test_reports_bad_settings_once_and_as_text(self):
        (self.folder / "vk_layer_settings.txt").write_text("underpass_lowering.colour = red")
        output, errors = self.underpass("doctor", status=1, VK_UNDERPASS_LOG="\x1b[2J",
                                        VK_UNDERPASS_REPLACE_DIR="absent")
        self.assertRegex(output, "Problem: .*VK_UNDERPASS_LOG")
        self.assertRegex(output, "Problem: vk_layer_settings.txt line 1")
        self.assertRegex(output, "Problem: .*no folder absent")
        self.assertNotIn("\x1b", output)
        self.assertNotIn("underpass:", errors)

    def test_no_driver(self):
        report = self.expect_no_layer("no Vulkan driver", VK_DRIVER_FILES="absent.json")
        self.assertEqual(report["gpus"], [])

    def test_a_layer_that_is_forced_on(self):
        self.command, underpass = "env", self.command
        output, _ = self.underpass(underpass, "run", underpass, "doctor", status=1,
                                   VK_LOADER_LAYERS_ENABLE="*underpass*")
        self.assertIn("forced on", output)

    def test_each_way_to_break_an_installation(self):
        tree = self.use_moved_installation()
        manifest = next(tree.rglob("VkLayer_underpass.json"))
        library = next(tree.rglob("libVkLayer_underpass.so"))
        self.assertEqual(self.report("doctor")["layer"],
                         {"manifest": str(manifest), "loads": True, "reason": None})

        text = manifest.read_text()
        manifest.write_text(text.replace('"api_version"', '"other"'))
        self.expect_no_layer("manifest .* is damaged: .*api_version")
        manifest.write_text(text.replace('"GLOBAL"', '"DEVICE"'))
        self.expect_no_layer("the loader leaves it out")
        manifest.write_text(text)
        library.write_bytes(library.read_bytes()[:8192])
        self.expect_no_layer("cannot be loaded: it is cut short")
        library.write_text("not a library " * 100)
        self.expect_no_layer("cannot be loaded: .*invalid ELF header")
        library.unlink()
        self.expect_no_layer("library .* is missing")
        manifest.write_text(text[:100])
        self.expect_no_layer("manifest .* is damaged")
        manifest.unlink()
        report = self.expect_no_layer("manifest .* is missing", **ON_SWIFTSHADER)
        self.assertEqual(report["gpus"][0]["features"]["draw_parameters"],
                         {"support": "not available", "reason": "the layer does not load"})


if __name__ == "__main__":
    unittest.main()
