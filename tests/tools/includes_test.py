"""scripts/check-includes, on small trees of its own."""

import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-includes"


def check(includes):
    with tempfile.TemporaryDirectory() as folder:
        for name, included in includes.items():
            file = Path(folder, name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f'#include "{included}"\n')
        process = subprocess.run([SCRIPT, folder], capture_output=True, text=True)
    return process.returncode, process.stderr


class IncludesTest(unittest.TestCase):
    def test_downward_includes_pass(self):
        self.assertEqual(check({"layer/features/a/a.cpp": "layer/services/b/b.h",
                                "layer/services/b/b.h": "layer/core/c.h"}), (0, ""))

    def test_the_wrong_way_fails(self):
        for name, included in [("layer/core/c.h", "layer/services/b/b.h"),
                               ("tools/a.cpp", "layer/core/c.h"),
                               ("layer/features/a/a.cpp", "layer/features/b/b.h"),
                               ("ir/a.h", "../passes/b.h")]:
            self.assertEqual(check({name: included}), (1, f"{name} may not include {included}\n"))

    def test_a_circle_within_a_row_fails(self):
        status, text = check({f"layer/services/{one}/x.h": f"layer/services/{other}/x.h"
                              for one, other in ["ab", "bc", "ca"]})
        self.assertEqual(status, 1)
        self.assertIn("include each other", text)


unittest.main()
