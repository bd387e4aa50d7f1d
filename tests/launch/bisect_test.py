"""Tests how `underpass bisect` searches and judges, with a script in the application's place."""

import json
import os
import pty
import signal
import unittest

from launch_support import LaunchTest

# It dumps, and `chosen N` tells whether the run's filter has shader N.
PRELUDE = r"""
echo >>runs
[[ -z $VK_UNDERPASS_DUMP_DIR ]] || cp -rlT dump "$VK_UNDERPASS_DUMP_DIR"
filter=$VK_UNDERPASS_SKIP$VK_UNDERPASS_ZERO_VARIABLES$VK_UNDERPASS_LOWER_FILTER
chosen() {
  printf -v hash %016x $((4096 + $1))
  for term in ${filter//,/ }; do
    [[ $term == all || ! ($hash < ${term%..*} || $hash > ${term#*..}) ]] && return
  done
  false
}
"""


def hash_of(shader):
    return f"{4096 + shader:016x}"


def script(body):
    return ["--", "bash", "-c", PRELUDE + body]


class Bisect(LaunchTest):
    def dump(self, shaders, pipelines=(), crashed=None, name=""):
        """A pipeline is its vertex shader and its fragment shader."""
        for part in ("shaders", "pipelines"):
            (self.folder / "dump" / part).mkdir(parents=True)
        for shader in range(shaders):
            (self.folder / f"dump/shaders/{hash_of(shader)}.frag.spv").touch()
        for number, pair in enumerate(pipelines):
            stages = [{"stage": stage, "hash": hash_of(shader), "name": name}
                      for stage, shader in zip(("vertex", "fragment"), pair)]
            (self.folder / f"dump/pipelines/{hash_of(number)}.json").write_text(json.dumps(
                {"format": 1, "status": "compiling" if pair == crashed else "created",
                 "stages": stages}))

    def bisect(self, body, *arguments, **options):
        """Checks the count of runs against the script's own."""
        runs = self.folder / "runs"
        runs.write_text("")
        report = self.report("bisect", *arguments, *script(body), **options)
        self.assertEqual(len(report["runs"]), len(runs.read_text()))
        return report

    def expect_found(self, shader, report, runs=10):
        self.assertEqual((report["outcome"], report["shader"]["hash"]), ("found", hash_of(shader)))
        self.assertLessEqual(len(report["runs"]), runs)
        good = [run["settings"] for run in report["runs"] if run["verdict"] == "good"]
        self.assertIn(report["settings"], good)
        self.assertIn(hash_of(shader), report["settings"].values())

    def expect_nothing(self, outcome, body, *arguments, runs=10):
        report = self.bisect(body, *arguments, status=1)
        self.assertEqual((report["outcome"], report["shader"]), (outcome, None))
        self.assertLessEqual(len(report["runs"]), runs)
        return report

    def test_takes_at_most_ten_runs_among_200(self):
        self.dump(200)
        for shader in (0, 1, 99, 100, 127, 198, 199):
            self.expect_found(shader, self.bisect(f"echo noise; chosen {shader}"))

    def test_one_shader(self):
        self.dump(1)
        self.expect_found(0, self.bisect("chosen 0 || kill -SEGV $$"), runs=3)

    def test_blames_nobody_without_proof(self):
        self.dump(200)
        workaround = ["--try", "zero_variables"]
        self.expect_nothing("no_cure", "false", *workaround)
        report = self.expect_nothing("no_single_shader", "chosen 3 && chosen 150", *workaround)
        self.assertEqual(report["settings"], {"zero_variables": "all"})
        report = self.expect_nothing("no_single_shader", "chosen 3 && chosen 20")
        self.assertEqual(report["settings"], {"skip": f"{hash_of(0)}..{hash_of(24)}"})
        self.expect_nothing("good_without_cure", "true", runs=1)
        self.expect_nothing("good_without_cure", "true", "--dump", "dump")
        self.expect_nothing("good_without_cure", "(($(wc -l <runs) > 1))")

    def test_works_around_runs_that_cannot_be_judged(self):
        self.dump(16)
        for shader in (1, 12):
            report = self.bisect(f"chosen 2 || chosen 13 && exit 125; chosen {shader}")
            self.expect_found(shader, report, runs=16)
        self.expect_nothing("not_judged", "! chosen 5 || exit 125; false")
        self.expect_nothing("not_judged", "exit 125", runs=1)
        self.expect_nothing("not_judged", "exit 125", "--dump", "dump", runs=13)

    def test_blames_a_shared_shader_last(self):
        self.dump(9, [(0, fragment) for fragment in range(1, 9)])
        self.expect_found(7, self.bisect("chosen 0 || chosen 7"))
        self.expect_found(0, self.bisect("chosen 0"))

    def test_filters_stay_short(self):
        self.dump(1200, [(i, (i + 4) % 1200) for i in range(0, 1200, 2)])
        report = self.bisect("chosen 1001", "--dump", "dump")
        self.expect_found(1001, report, runs=12)
        self.assertLess(max(len(run["settings"]["skip"]) for run in report["runs"]), 5000)

    def test_tries_the_crashed_pipeline_first_within_the_budget(self):
        self.dump(200, [(150, 160)], crashed=(150, 160))
        self.expect_found(160, self.bisect("chosen 150 || chosen 160"), runs=5)
        self.expect_found(199, self.bisect("chosen 199"))
        output, _ = self.underpass("bisect", *script("false"), status=1)
        self.assertIn(f"bisect with --skip {hash_of(160)}", output)

    def test_adds_to_the_users_filter(self):
        self.dump(8)
        report = self.bisect("chosen 2 && chosen 5", "--skip", hash_of(2))
        self.assertEqual(report["settings"], {"skip": f"{hash_of(2)},{hash_of(5)}"})

    def test_narrows_a_lowering(self):
        self.dump(8)
        report = self.bisect("[[ $VK_UNDERPASS_LOWER == gs_counters ]] && chosen 6",
                             "--try", "gs_counters")
        self.assertEqual(report["settings"], {"lower": "gs_counters", "lower_filter": hash_of(6)})
        _, errors = self.underpass("bisect", "--try", "gs_counters", "--lower", "patch_vertices",
                                   "false", status=1)
        self.assertIn("needs lower_filter", errors)

    def test_narrows_a_forced_stage(self):
        self.dump(8)
        report = self.bisect("chosen 3", "--try", "geometry_shader")
        self.assertEqual(report["settings"],
                         {"emulate": "geometry_shader", "lower_filter": hash_of(3)})
        # It is emulated in all pipelines or in none.
        self.underpass("bisect", "--try", "texture_compression_bc", "false", status=2)

    def test_a_test_judges_runs_that_succeed(self):
        self.dump(8)
        test = ["--test", 'test -z "$VK_INSTANCE_LAYERS" && grep -q 0 picture']
        self.expect_found(3, self.bisect("chosen 3; echo $? >picture", *test))
        self.expect_found(6, self.bisect("echo 0 >picture; chosen 6 || kill -SEGV $$", *test))

    def test_a_test_never_sees_what_an_earlier_run_left(self):
        self.dump(8)
        test = ["--test", "grep -q 0 picture"]
        self.expect_found(2, self.bisect("chosen 2 || exit 139; echo 0 >picture", *test))
        self.expect_nothing("not_judged", "exit 125", *test, runs=1)

    def test_stops_if_the_test_cannot_run(self):
        self.dump(8)
        (self.folder / "plain").touch()
        for test in ("./absent", "./plain"):
            _, errors = self.underpass("bisect", "--test", test, *script("true"), status=1)
            self.assertIn("cannot run the test", errors)
            self.assertNotIn("run 2", errors)

    def test_asks_first_whether_the_cure_can_help(self):
        self.dump(200)
        for cure in ("skip", "zero_variables"):
            report = self.bisect("true", "--ask", "--try", cure, answers="b\n" * 12, status=1)
            self.assertEqual(report["outcome"], "no_cure")
            self.assertEqual([run["settings"] for run in report["runs"]], [{}, {cure: "all"}])

    def test_asks(self):
        self.dump(4)
        report = self.report("bisect", "--ask", "--dump", "dump", "cat",
                             answers="what?\n\nrepeat\nu\nBAD\nu\ng\n")
        self.expect_found(3, report)
        _, errors = self.underpass("bisect", "--ask", *script("true"), answers="b\ng\ng\n",
                                   status=1)
        self.assertIn(f"so far: underpass run --skip {hash_of(0)}..{hash_of(1)}", errors)

    def test_asks_on_a_terminal_if_the_command_is_no_test(self):
        self.dump(2)
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, b"b\ng\nb\ng\n")
        self.expect_found(1, self.bisect("true", stdin=terminal))

    def test_an_interrupt_ends_the_application_and_judges_nothing(self):
        self.dump(4)
        waiting = ["--", "sh", "-c", "echo waiting; exec sleep 60"]
        for number, arguments in ((signal.SIGINT, waiting), (signal.SIGTERM, ["--ask", *waiting])):
            process = self.start("bisect", *arguments)
            while "waiting" not in (line := process.stderr.readline()):
                self.assertTrue(line)
            process.send_signal(number)
            self.assertEqual(process.communicate(timeout=20), ("", "underpass: interrupted\n"))
            self.assertEqual(process.returncode, -number)
            self.assertEqual(list(self.temporary.iterdir()), [])

    def test_names_stay_text(self):
        self.dump(2, [(0, 1)], name="\x1b[2J\nsky")
        output, _ = self.underpass("bisect", *script("chosen 1"))
        self.assertIn(r"\x1b[2J\x0asky", output)
        self.assertIn(f"other shaders: {hash_of(0)}", output)

    def test_failures(self):
        self.underpass("bisect", "--try", "luck", "false", status=2)
        self.underpass("bisect", "--ask", "--test", "true", "false", status=2)
        self.underpass("bisect", "--", "./absent", status=127)
        self.assertIn("no shader reached", self.underpass("bisect", "false", status=1)[1])
        self.assertIn("not a dump", self.underpass("bisect", "--dump", ".", "false", status=1)[1])


if __name__ == "__main__":
    unittest.main()
