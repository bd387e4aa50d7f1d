"""Runs `underpass diff` as a user does."""

import random
import re
import struct
import unittest

from support import HOSTILE, CommandTest, fragment


def changed_lines(diff):
    return [line for line in diff.splitlines()[2:] if line[0] in "+-"]


def module_of_lines(lines):
    """A module whose assembly has a line for each of these numbers."""
    op_source_extension = 2 << 16 | 4
    return struct.pack("<5I", 0x07230203, 0x10000, 0, 1, 0) + b"".join(
        struct.pack("<I3Bx", op_source_extension, *(65 + line // 58**i % 58 for i in range(3)))
        for line in lines)


class DiffTest(CommandTest):
    def patched(self, text, diff):
        lines, result, at = [line.lstrip() for line in text.splitlines()], [], 0
        for line in diff.splitlines()[2:]:
            if hunk := re.match(r"@@ -(\d+),(\d+) \+(\d+),(\d+)", line):
                start, count, new_start, new_count = map(int, hunk.groups())
                result += lines[at:start - bool(count)]
                at = start - bool(count)
                self.assertEqual(len(result), new_start - bool(new_count))
                continue
            if line[0] != "+":
                self.assertEqual(lines[at], line[1:])
                at += 1
            if line[0] != "-":
                result.append(line[1:])
        return result + lines[at:]

    def check_patch(self, before, after, context="3"):
        files = [self.write(f"{i}.spv", module_of_lines(side))
                 for i, side in enumerate([before, after])]
        old, new = (self.underpass("show", "--as", "asm", file)[0] for file in files)
        diff, _ = self.underpass("diff", "--as", "asm", "-U", context, *files,
                                 status=int(before != after))
        self.assertTrue(self.patched(old, diff) == self.patched(new, ""))
        return len(changed_lines(diff))

    def test_the_output_is_a_patch(self):
        generator = random.Random(1)
        for case in range(20):
            sides = [generator.choices(range(2 + case), k=generator.randrange(40)) for _ in "ab"]
            self.check_patch(*sides, context=str(case % 4))

    def test_large_inputs(self):
        generator = random.Random(2)
        noise = generator.choices(range(4), k=40000)
        self.assertEqual(self.check_patch(noise, noise[:99] + noise[100:] + [9]), 2)
        self.check_patch(noise, generator.choices(range(4), k=40000))
        distinct = list(range(5000))
        self.assertEqual(self.check_patch(distinct, [9999] * 1000 + distinct[:-2000]), 3000)

    def test_shifted_ids_are_no_difference(self):
        body = "colour = tint * tint.x + tint.y; colour += sin(colour) * cos(colour.x);" * 10
        before = self.write("before.spv", fragment(body, ("-g0",)))
        after = self.write("after.spv", fragment("colour = tint;" + body, ("-g0",)))
        for language, most in [("glsl", 1), ("asm", 6), ("ir", 4)]:
            diff, _ = self.underpass("diff", before, after, "--as", language, status=1)
            self.assertLessEqual(len(changed_lines(diff)), most, diff)

    def test_swapped_operands_are_a_difference(self):
        before = self.write("a.spv", fragment("colour = sin(tint); colour -= tint;", ("-g0",)))
        after = self.write("b.spv", fragment("colour = sin(tint); colour = tint - colour;",
                                             ("-g0",)))
        for language in ["glsl", "asm", "ir"]:
            self.underpass("diff", before, after, "--as", language, status=1)

    def test_each_way_that_a_shader_was_handed_down(self):
        other = self.add_shader(fragment("colour = tint;"), kind="lowered")
        self.add_pipeline(1, name=HOSTILE, stages=[{**self.fragment, "handed_down": other}])
        self.add_pipeline(2, name=HOSTILE, stages=[{**self.fragment, "handed_down": other}])
        diff, _ = self.underpass("diff", self.fragment["hash"], "--dump", "dump", status=1)
        self.assertRegex(diff, r"(?m)^\+ +underpass_test_distances\(\);")
        self.assertIn(f"+++ {self.fragment['handed_down']}\tpipeline", diff)
        self.assertRegex(diff, rf"\+\+\+ {other}\tpipeline 0+1 .* and 1 more\n")
        self.assertEqual(diff.count(other), 1)

    def test_a_pipeline_with_an_added_stage(self):
        same = {**self.vertex, "handed_down": self.vertex["original"]}
        added = {**self.fragment, "hash": None, "original": None}
        diff, _ = self.underpass("diff", self.add_pipeline(1, stages=[same]), "-d", "dump")
        self.assertEqual(diff, "")
        diff, _ = self.underpass("diff", self.add_pipeline(2, stages=[same, added]), "-d", "dump",
                                 status=1)
        self.assertRegex(diff, "^--- /dev/null\n.*\n@@ -0,0 ")

    def test_trouble_is_status_2(self):
        file = self.dump / self.vertex["original"]
        self.assertEqual(self.underpass("diff", file, self.vertex["hash"], "-d", "dump"), ("", ""))
        unused = self.add_shader(fragment("colour = tint;"))
        escaping = self.add_pipeline(1, stages=[{**self.vertex, "handed_down": "../\x1b.spv"}])
        for arguments, message in [([file], "second"), ([file, "missing.spv"], "cannot open"),
                                   ([unused.split("/")[1]], "no pipeline"),
                                   ([escaping], "outside")]:
            self.assertIn(message, self.underpass("diff", *arguments, "-d", "dump", status=2)[1])


if __name__ == "__main__":
    unittest.main()
