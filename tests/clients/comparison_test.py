"""Checks how scripts/clients reads a test's output, and what it takes for a difference."""

import struct
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from clients_runner import dxvk, outcome, table  # noqa: E402

FAILURE = "d3d12:120: Test failed: Got 3 at (0, 1).\n"


def run(text="", executed=40, status=0):
    summary = f"d3d12: {executed} tests executed (0 failures, 0 skipped, 0 todo, 0 bugs).\n"
    return outcome.read(text + summary, status)


class Reading(unittest.TestCase):
    def test_vkd3d(self):
        read = run(
            "d3d12:7: Adapter: llvmpipe.\n"
            + 2 * FAILURE +
            "d3d12:130:Test 2: a: Todo: Got 4.\n"
            "d3d12:131: Todo succeeded: Got 5.\n"
            "d3d12:140: Test skipped: No sparse resources.\n", status=1)
        self.assertEqual((read.ending, read.executed), ("finished", 40))
        self.assertEqual(read.failures,
                         {"d3d12:120: Got 3 at (0, 1).": 2, "d3d12:130:Test 2: a: Got 4.": 1})
        self.assertEqual(read.skips, {"d3d12:140: No sparse resources.": 1})

    def test_wine(self):
        read = outcome.read(
            "d3d11.c:50: Test failed: Feature level 0xa000: Got 0000000001a2b3c0.\r\n"
            "d3d11.c:60: Tests skipped: No device.\r\n"
            "20:d3d11: 9 tests executed (0 marked as todo, 0 as flaky, 1 failure), 1 skipped.\r\n",
            1)
        self.assertEqual((read.ending, read.executed), ("finished", 9))
        self.assertEqual(read.failures, {"d3d11.c:50: Feature level 0xa000: Got <address>.": 1})
        self.assertEqual(read.skips, {"d3d11.c:60: No device.": 1})

    def test_only_a_rewrite_counts_as_emulation(self):
        self.assertFalse(run("underpass: info: llvmpipe: clip_distance emulated\n").rewritten)
        note = 'underpass: info: rewrote vertex shader 12 "main": '
        self.assertFalse(run(note + "drops an unused capability\n").rewritten)
        self.assertTrue(run(note + "runs in compute\n").rewritten)


class Comparing(unittest.TestCase):
    def assert_worse(self, native, emulated, words):
        (regression,) = outcome.regressions(native, emulated)
        self.assertIn(words, regression)

    def test_the_same_or_fewer_failures_are_fine(self):
        self.assertEqual(outcome.regressions(run(FAILURE), run(FAILURE)), [])
        self.assertEqual(outcome.regressions(run(FAILURE), run()), [])

    def test_failures(self):
        self.assert_worse(run(), run(FAILURE), "fails at d3d12:120")
        self.assert_worse(run(FAILURE), run(2 * FAILURE), "fails at d3d12:120")
        self.assert_worse(run(FAILURE), run(FAILURE.replace("(0, 1)", "(0, 2)")), "(0, 2)")

    def test_a_failure_may_name_a_colour_that_is_rounded_the_other_way(self):
        def colour(text):
            return run(f"visual.c:5: Test failed: Got 0x{text}.\n")

        self.assertEqual(outcome.regressions(colour("ff6e0000"), colour("ff6d0000")), [])
        self.assert_worse(colour("ff6e0000"), colour("ff6b0000"), "0xff6b0000")
        self.assert_worse(run(), colour("ff6d0000"), "0xff6d0000")

    def test_a_new_skip(self):
        self.assert_worse(run(), run("d3d12:9: Test skipped: No device.\n"), "skips at d3d12:9")

    def test_fewer_assertions(self):
        self.assert_worse(run(), run(executed=39), "39 with the layer")

    def test_crashes_and_hangs(self):
        crash, hang = outcome.read("", 5), outcome.read("", None)
        self.assert_worse(run(), crash, "crashed with the layer")
        self.assert_worse(run(), run(status=-11), "crashed with the layer")
        self.assert_worse(run(), hang, "hung with the layer")
        self.assert_worse(crash, hang, "hung with the layer")
        self.assertEqual(outcome.regressions(crash, crash), [])

    def test_only_new_complaints_count(self):
        for old, new in (
            ("Validation Error: [ VUID-a-1 ] |", "Validation Error: [ VUID-a-2 ] |"),
            ("UNDERPASS_TEST_DRIVER: violation: vkCmdDraw uses old",
             "UNDERPASS_TEST_DRIVER: violation: vkCmdDraw uses new"),
            ("underpass: error: old", "underpass: error: new"),
        ):
            self.assertEqual(outcome.regressions(run(f"{old}\n"), run(f"{old}\n{old}\n")), [])
            self.assert_worse(run(f"{old}\n"), run(f"{old}\n{new}\n"), "new ")

    def test_a_channel_may_round_but_no_more(self):
        self.assertEqual(dxvk.picture_difference(bytes([9, 9, 9]), bytes([8, 9, 10])), [])
        self.assertTrue(dxvk.picture_difference(bytes([9, 9, 9]), bytes([9, 11, 9])))
        self.assertTrue(dxvk.picture_difference(bytes(6), bytes(3)))

    def test_captured_values_must_be_equal(self):
        native = struct.pack("2f", 1, 0.5)
        self.assertEqual(dxvk.capture_difference(native, native), [])
        self.assertTrue(dxvk.capture_difference(native, native[:4]))
        (difference,) = dxvk.capture_difference(native, struct.pack("2f", 1, 0.5000001))
        self.assertIn("at byte 4", difference)

    def test_levels_are_ordered(self):
        for levels in ["crash", "none", "9_3", "10_0", "11_1"], ["none", "2.1", "4.0", "4.6"]:
            self.assertEqual(sorted(reversed(levels), key=table.rank), levels)


if __name__ == "__main__":
    unittest.main()
