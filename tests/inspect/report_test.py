"""Opens the page of `underpass report` in Chromium, and uses it."""

import json
import math
import struct
import unittest

from browser import Browser
from support import HOSTILE, CommandTest, beyond_spirv_cross, fragment


class ReportTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def open_report(self, address=""):
        self.underpass("report", "dump", "-o", "page.html")
        self.browser.open((self.folder / "page.html").as_uri() + address)

    def text(self, selector):
        return "\n".join(self.browser.texts(selector))

    def search(self, words):
        self.browser.type("#search", words)
        return self.browser.texts(".entry .name")

    def test_what_was_done_and_why_with_the_changes_marked(self):
        self.open_report(f"#id={self.pipeline['id']}")
        step = self.fragment["plan"][0]
        for fact in [step["pass"], step["detail"], step["reason"], self.fragment["hash"],
                     self.pipeline["device"]["name"], "triangles", " ms"]:
            self.assertIn(fact, self.text("#detail"))
        self.assertIn("underpass_test_distances();", self.text("td.added:last-child"))
        self.assertNotIn("float glow;", self.text(".stage:last-child"))
        self.browser.click(".stage:last-child .fold button")
        self.assertEqual(self.text(".stage:last-child").count("float glow;"), 2)

    def test_trouble_comes_first_and_damage_is_a_note(self):
        self.add_pipeline(1, name="refused one", status="refused", error="no free location",
                          stages=[{**self.vertex, "handed_down": None}])
        self.add_pipeline(2, name="crashed one", status="compiling")
        self.add_pipeline(3, stages=[{**self.vertex, "handed_down": "../../page.html"}])
        odd = self.add_shader(beyond_spirv_cross(), kind="lowered")
        self.add_pipeline(4, name="odd", stages=[{**self.fragment, "handed_down": odd}])
        self.write("dump/pipelines/0123456789abcdef.json", b'{"name": "\xff')
        self.add_shader(fragment("float lonely = tint.x; colour = vec4(lonely);"))
        self.open_report()

        self.assertEqual(self.browser.texts(".entry.trouble .name"), ["crashed one", "refused one"])
        self.assertEqual(self.text("h2"), "crashed one")
        self.assertIn("0123456789abcdef.json is damaged", self.text("#problems"))
        self.browser.click(".entry:nth-child(2)")
        self.assertIn("no free location", self.text(".alert"))
        self.search("page.html")
        self.assertIn("outside the dump", self.text("#detail .note"))
        self.assertEqual(self.search("odd OpStore"), ["odd"])
        self.assertIn("SPIRV-Cross", self.text("#detail .note"))
        self.assertEqual(self.search("LONELY"), ["frag shader"])
        self.assertIn("float lonely", self.text(".found"))

    def test_a_replacement_is_shown_apart_from_the_lowering(self):
        edited = self.add_shader(fragment("colour = tint;"), kind="replacements")
        self.open_report("#id=" + self.add_pipeline(
            1, stages=[{**self.fragment, "replacement": edited}]))
        self.browser.click(".tabs .chip:nth-child(2)")
        self.assertIn("colour = tint;", self.text("td.added"))

    def test_text_from_the_application_stays_text(self):
        # Assembly keeps strings as they are, and this module has no GLSL.
        module = beyond_spirv_cross().replace(b"colour", b"<img>\xff")
        step = {"pass": HOSTILE, "detail": HOSTILE, "reason": HOSTILE}
        stage = {**self.fragment, "name": HOSTILE, "entry_point": HOSTILE, "plan": [step],
                 "handed_down": self.add_shader(module, kind="lowered")}
        self.add_pipeline(1, name=HOSTILE, application=HOSTILE, status="refused", error=HOSTILE,
                          notes=[HOSTILE], state={HOSTILE: HOSTILE}, stages=[stage])
        self.open_report()
        self.assertEqual(self.text("h2"), HOSTILE.translate(
            {code: f"\\u{code:04x}" for code in [0x1B, 0x9B, 0x202E]}))
        self.assertIn('"<img>\\xff"', self.text(".code"))
        self.assertEqual(len(self.search("</script><img")), 1)
        self.assertEqual(self.browser.texts("img"), [])
        self.assertEqual(self.browser.evaluate("document.title"), "Underpass report")

        self.assertEqual(self.browser.complaints(), [])
        self.assertTrue(self.browser.evaluate(
            "try { document.body.innerHTML = '<b>'; false } catch { true }"))
        self.browser.evaluate("document.head.append(document.createElement('style'))")
        self.assertNotEqual(self.browser.complaints(), [])
        self.browser.events.clear()

    def test_lists_stages_libraries_and_kernels_under_their_pipeline(self):
        self.underpass("selftest", "--only", "tessellation_shader", VK_UNDERPASS_DUMP_DIR="dump")
        self.add_pipeline(1, state={"part": True}, stages=[self.fragment])
        self.add_pipeline(2, name="late", status="compiling", exited=True)
        self.open_report()
        self.assertEqual(self.browser.texts(".entry.trouble"), [])
        names = self.browser.texts(".entry .heading")
        self.assertIn("libraryfragment", names)
        self.assertEqual(names[-5:], ["vertex + control + evaluation + fragment", "kernelvertex",
                                      "kernelcontrol", "kernelevaluation",
                                      "kernelthe layer's own tessellate"])
        self.assertEqual(len(self.browser.texts(".entry.child")), 3)
        self.search("stored 16 vertices")
        self.assertIn("local_size_x", self.text(".stage:nth-of-type(2) td.added"))

    def test_saved_vertices_are_a_table_and_a_wireframe_with_marks(self):
        def words(*numbers):
            return list(struct.unpack("4I", struct.pack("4f", *numbers)))

        good = [words(0, 0, 0, 1), words(1, 0, 0, 2), words(0, 1, 0, 1)]
        bad = [words(math.nan, 0, 0, 1), words(0, -math.inf, 0, 1), words(0, 0, 0, -1)]
        draw = {"format": 1, "primitive": "triangles", "primitives": 7,
                "outputs": [{"name": "Position", "type": "float", "components": 4}],
                "vertices": good + bad + good[:2] + bad[2:]}
        name = f"dump/vertices/{self.pipeline['id']}"
        self.write(f"{name}.1.json", json.dumps(draw))
        self.write(f"{name}.2.json", json.dumps({**draw, "vertices": [[1]]}))
        self.open_report(f"#id={self.pipeline['id']}")
        self.assertIn("3 of 7 triangles", self.text(".draw .title"))
        self.assertEqual(self.browser.texts("tr.marked td:last-child"),
                         ["NaN", "infinity", "w <= 0", "w <= 0"])
        edges, marked = (self.browser.evaluate(f"document.querySelector('path[class=\"{kind}\"]')"
                                               ".getAttribute('d')")
                         for kind in ("edges", "edges marked"))
        self.assertEqual(edges, "M0,0L0.5,0M0.5,0L0,1M0,1L0,0")
        self.assertTrue(marked.startswith("M0,0L0.5,0M0.5,0L1.2"), marked)
        self.assertIn("2.json is damaged", self.text("#problems"))
        self.assertIn("(nan, 0, 0, 1)  ! NaN", self.underpass("show", self.pipeline["id"],
                                                              "--dump", "dump")[0])

    def test_the_page_of_the_self_test_has_its_pictures_and_facts(self):
        self.underpass("selftest", "--only", "clip_distance,cull_distance", "-o", "page.html",
                       status=1, VK_UNDERPASS_PAINT="all", VK_UNDERPASS_LOWER_FILTER="name:<img>")
        self.browser.open((self.folder / "page.html").as_uri())
        self.assertEqual(self.browser.texts(".Wrong h3"), ["clip_distance", "cull_distance"])
        self.assertEqual(self.browser.evaluate("[...document.images].map(it => it.naturalWidth)"),
                         [64] * 6)
        for fact in ["name:<img>", "DXVK 3", self.pipeline["device"]["name"]]:
            self.assertIn(fact, self.text("#facts"))

    def test_thousands_of_pipelines(self):
        versions = self.underpass("report", "dump", "-o", "-")[0].count("#version")
        for number in range(2000):
            self.add_pipeline(number, name=f"copy-{number}.")
        self.open_report()
        self.assertEqual((self.folder / "page.html").read_text().count("#version"), versions)
        self.assertEqual(len(self.search("copy")), 200)
        self.browser.click("#list .more")
        self.assertEqual(len(self.browser.texts(".entry")), 400)
        for words in ["", self.vertex["hash"][:6], self.fragment["plan"][0]["pass"], "dFdx"]:
            self.assertEqual(self.search(f"copy-1999. {words}"), ["copy-1999."])
        self.assertEqual(self.search("no-such-thing"), [])


if __name__ == "__main__":
    unittest.main()
