"""Checks the compiled kernels in the folder given, for a fault that old validators overlook."""

import re
import sys
import unittest
from pathlib import Path

FOLDER = Path(sys.argv.pop())
HEADER_WORDS = 5
ALIGNED = 2
PHYSICAL_ADDRESSES = "0x000014e3"  # The capability.
MASK_PLACES = {61: 4, 62: 3}  # In OpLoad and OpStore.


def alignments(file):
    words = [int(word, 16) for word in re.findall(r"0x\w{8}", file.read_text())]
    start = HEADER_WORDS
    while start < len(words):
        length, opcode = divmod(words[start], 1 << 16)
        place = MASK_PLACES.get(opcode, length)
        if place < length and words[start + place] & ALIGNED:
            yield words[start + place + 1]
        start += length


class Kernels(unittest.TestCase):
    # glslang 12 writes an alignment of 0 when a whole structure is stored by address.
    def test_every_alignment_is_a_power_of_two(self):
        files = list(FOLDER.rglob("*.comp.inc"))
        self.assertTrue(files)
        for file in files:
            # A kernel that has only descriptors states no alignment.
            expected = {1} if PHYSICAL_ADDRESSES in file.read_text().lower() else set()
            with self.subTest(file.name):
                self.assertEqual({bin(value).count("1") for value in alignments(file)}, expected)


if __name__ == "__main__":
    unittest.main()
