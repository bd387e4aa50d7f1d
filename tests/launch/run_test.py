"""Tests `underpass run`."""

import json
import re
import signal
import sys
import unittest
from pathlib import Path

from launch_support import LAYER, OVER_TEST_DRIVER, TILES, LaunchTest

SOURCE = Path(__file__).parents[2]


class Run(LaunchTest):
    def seen(self, *options, **variables):
        """Returns the application's environment."""
        output, _ = self.underpass("run", *options, "--", "env", "-0", **variables)
        return dict(entry.split("=", 1) for entry in output.split("\0") if entry)

    def test_passes_on_the_status_and_signals(self):
        self.underpass("run", "--", "sh", "-c", "exit 42", status=42)
        self.underpass("run", "--", "sh", "-c", "kill -ABRT $$", status=-signal.SIGABRT)
        self.assertEqual(self.underpass("run", "cat", answers="text")[0], "text")

    def test_a_flag_takes_the_word_after_it_only_before_the_dashes(self):
        seen = self.seen("--dump-dir", "true", "--dump-ir", "true", "--fuse-stages", "OFF")
        self.assertEqual((seen["VK_UNDERPASS_DUMP_IR"], seen["VK_UNDERPASS_FUSE_STAGES"]),
                         ("true", "OFF"))
        self.underpass("run", "--fuse-stages", "false", status=1)
        output, _ = self.underpass("run", "echo", "--fuse-stages", "false", "--", "x")
        self.assertEqual(output, "--fuse-stages false -- x\n")

    def test_fails_as_a_shell_does(self):
        _, errors = self.underpass("run", "--", "no\x1b[2Jsuch", status=127)
        self.assertIn(r"cannot run no\x1b[2Jsuch", errors)
        (self.folder / "plain").touch()
        self.underpass("run", "--", "./plain", status=126)

    def test_leaves_arguments_alone(self):
        words = ["[a,b]", "", "--help", "--", "++", "doctor", "$HOME *", "{}", "--log", "[]", "%%"]
        echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
        for start in (["--"], [], ["--log", "info"], ["--clip-planes-append"]):
            self.assertEqual(json.loads(self.underpass("run", *start, *echo, *words)[0]), words)

    def test_bad_usage_starts_nothing(self):
        self.underpass("run", status=2)
        for options, message in ((["--emulate", "clip"], "valid values are clip_distance"),
                                 (["--paint", "xyz"], "--paint"),
                                 (["--skip", ""], "--skip"),
                                 (["--skip", "", "--skip", "all"], "--skip"),
                                 (["--dump-dir", "a", "--dump-dir", "b"], "--dump-dir"),
                                 (["--dump-ir=maybe"], "maybe"),
                                 (["--no-such"], "--no-such")):
            output, errors = self.underpass("run", *options, "--", "echo", "started", status=2)
            self.assertIn(message, errors)
            self.assertEqual(output, "")

    def test_leaves_other_bad_settings_to_the_layer(self):
        self.underpass("run", "--log", "info", "true", VK_UNDERPASS_EMULATE="clip")

    def test_has_an_option_for_each_documented_setting(self):
        table = (SOURCE / "docs/settings.md").read_text().split("\n## ")[0]
        keys = re.findall(r"^\| `(\w+)`", table, re.MULTILINE)
        self.assertIn("dump_dir", keys)
        text, _ = self.underpass("run", "--help")
        for key in keys:
            self.assertRegex(text, rf"--{key.replace('_', '-')}\s")

    def test_options_win(self):
        seen = self.seen("--skip", "-vertex", "--clip-planes-append", "--clip-planes", "-1,0,0,1",
                         VK_UNDERPASS_LOWERING_SKIP="all")
        self.assertEqual({k: v for k, v in seen.items() if k.startswith("VK_UNDERPASS_")},
                         {"VK_UNDERPASS_SKIP": "-vertex", "VK_UNDERPASS_CLIP_PLANES_APPEND": "true",
                          "VK_UNDERPASS_CLIP_PLANES": "-1,0,0,1"})

    def test_joins_repeated_lists(self):
        for key, first, second in (("skip", "3fa9", "-vertex"), ("paint", "name:a b", "3fa9"),
                                   ("lower_filter", "3fa9,7b00", "mesh"),
                                   ("emulate", "clip_distance", "cull_distance"),
                                   ("disable", "clip_distance", "cull_distance"),
                                   ("lower", "gs_counters", "patch_vertices")):
            option = "--" + key.replace("_", "-")
            seen = self.seen(option, first, option, f"'{second}'")
            self.assertEqual(seen[f"VK_UNDERPASS_{key.upper()}"], f"{first},{second}")
        seen = self.seen("--clip-planes", "1 0 0 1", "--clip-planes", "-1 0 0 1")
        self.assertEqual(seen["VK_UNDERPASS_CLIP_PLANES"], "1 0 0 1 -1 0 0 1")

    def test_makes_paths_absolute_from_every_source(self):
        (self.folder / "vk_layer_settings.txt").write_text("underpass_lowering.replace_dir = c")
        seen = self.seen("--dump-dir", "a", VK_UNDERPASS_LOWERING_LOG_FILE="b")
        for key, name in (("DUMP_DIR", "a"), ("LOG_FILE", "b"), ("REPLACE_DIR", "c")):
            self.assertEqual(seen[f"VK_UNDERPASS_{key}"], str(self.folder / name))

    def test_keeps_other_layers_and_paths(self):
        seen = self.seen(VK_INSTANCE_LAYERS="one:two", VK_ADD_LAYER_PATH="/a", VK_LAYER_PATH="")
        self.assertEqual(seen["VK_INSTANCE_LAYERS"], f"{LAYER}:one:two")
        self.assertRegex(seen["VK_ADD_LAYER_PATH"], "explicit_layer.d:/a$")
        self.assertNotIn("VK_LAYER_PATH", seen)
        seen = self.seen(VK_INSTANCE_LAYERS=f"one:{LAYER}", VK_LAYER_PATH="/b")
        self.assertEqual(seen["VK_INSTANCE_LAYERS"], f"one:{LAYER}")
        self.assertRegex(seen["VK_LAYER_PATH"], "explicit_layer.d:/b$")

    def test_sits_above_the_users_layers(self):
        _, errors = self.underpass("run", "--log", "info", TILES, "2", "--occluder",
                                   UNDERPASS_TEST_HIDE="clip_distance", **OVER_TEST_DRIVER)
        self.assertIn("clip_distance emulated", errors)

    def test_compiles_edits_first(self):
        source = self.folder / "edits/0123456789abcdef.frag.glsl"
        source.parent.mkdir()
        source.write_text("#version 450\nvoid main() { oops; }")
        output, errors = self.underpass("run", "--replace-dir", "edits", "echo", "ran", status=1)
        self.assertIn("oops", errors)
        self.assertEqual(output, "")
        source.write_text("#version 450\nvoid main() {}")
        self.underpass("run", "test", "-f", source.with_suffix(".spv"),
                       VK_UNDERPASS_REPLACE_DIR="edits")

    def test_finds_its_layer_in_a_moved_installation(self):
        tree = self.use_moved_installation()
        _, errors = self.underpass("run", "--dump-dir", "dump", "--", "env", "-C", "/", TILES, "2",
                                   VK_LOADER_DEBUG="layer")
        self.assertRegex(errors, re.escape(str(tree)) + r".*libVkLayer_underpass\.so")
        self.assertEqual(len(list(self.folder.glob("dump/shaders/*.spv"))), 2)
        next(tree.rglob("VkLayer_underpass.json")).unlink()
        self.assertIn("is missing", self.underpass("run", "true", status=1)[1])


if __name__ == "__main__":
    unittest.main()
