"""Reads the shop while it runs."""

import json
import os
import pathlib
import resource
import shutil
import subprocess
import unittest

from traces import check_totals, coinstr, events, function, report, site


class Live(unittest.TestCase):
    def start(self, options="", file_limit=None):
        def limit():
            if file_limit is not None:
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))

        self.trace = f"{self._testMethodName}.trace"
        self.shop = self.enterContext(subprocess.Popen(
            ["./shop"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            text=True, preexec_fn=limit,
            env={**os.environ, "COINSTR_OPTIONS": f"output={self.trace} {options}"}))
        self.addCleanup(self.shop.kill)
        self.pid = str(self.shop.pid)

    def tell(self, *commands):
        for command in commands:
            print(command, file=self.shop.stdin, flush=True)
            self.assertEqual(self.shop.stdout.readline(), "ok\n")

    def assert_refused(self, message, *arguments, program="coinstr", **options):
        result = subprocess.run([program, *arguments], capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, 2)
        self.assertIn(message, result.stderr)

    def skip_unless_memory_is_readable(self):
        scope = pathlib.Path("/proc/sys/kernel/yama/ptrace_scope")
        if os.geteuid() != 0 and scope.exists() and int(scope.read_text()) > 0:
            self.skipTest("Yama lets no process read its sibling's memory")

    def test_a_pid_its_file_and_its_snapshot_agree(self):
        self.start()
        self.tell("order 30", "ship 7", "linger 2")
        coinstr("snapshot", self.pid, "-o", "copy")
        self.assertEqual(os.stat("copy").st_mode & 0o777, 0o600)
        for source, status in (self.pid, "running"), (self.trace, "running"), ("copy", "snapshot"):
            self.assertIn(f"shop (pid {self.pid}), {status}", coinstr("report", source))
            self.assertEqual(report(source)["coroutines"]["created"], 69)
            check_totals(report(source), events(source))
        self.assertEqual(events("copy"), events(self.pid))

    def test_since_counts_one_interval(self):
        self.start()
        self.tell("order 30", "ship 7", "linger 2", "audit 30")
        coinstr("snapshot", self.pid, "-o", "before")
        self.tell("order 4", "ship 3", "linger 1")
        coinstr("snapshot", self.pid, "-o", "after")
        for source in self.pid, "after":
            totals = json.loads(coinstr("report", "--json", "--since", "before", source))
            self.assertEqual(totals["coroutines"],
                             {"created": 12, "finished": 11, "cancelled": 0, "live": 3})
            self.assertEqual(site(totals, "shop::price", 18)["resumes"], 4)
            self.assertEqual([route["hops"] for route in totals["routes"]], [3, 3])
            self.assertEqual(sorted(row["slices"] for row in totals["threads"]), [3, 3, 24])
            self.assertEqual(set(function(totals, "shop::audit")["run_ns"].values()), {0})
        self.assert_refused("is later than", "report", "--since", "after", "before")
        self.start()
        self.tell("order 1")
        self.assert_refused("another process", "report", "--since", "before", self.pid)

    def test_an_open_slice_shows_and_survives_a_kill(self):
        self.start()
        self.tell("hang 0")
        hang = function(report(self.pid), "shop::hang")
        self.assertEqual((hang["running"], hang["slices"]), (1, 0))
        self.assertGreater(hang["longest_running_ns"], 0)
        self.assertIn("still running", coinstr("report", self.pid))
        self.shop.kill()
        os.waitid(os.P_PID, self.shop.pid, os.WEXITED | os.WNOWAIT)
        self.assert_refused("no such process", "report", self.pid)
        self.assertIn("ended without a normal exit", coinstr("report", self.trace))
        self.assertEqual(function(report(self.trace), "shop::hang")["running"], 1)

    def test_a_history_that_is_being_overwritten_stays_in_order(self):
        self.start("history=256K")
        self.tell("shuttle 4")
        for _ in range(15):
            coinstr("snapshot", self.pid, "-o", "busy")
            for source in self.pid, "busy":
                figures = subprocess.check_output(["programs-decode", source, "--check"]).split()
                losses = report(source)["losses"]
                self.assertEqual(losses["damaged_traces"], 0)
            self.assertEqual(report("busy")["history"]["events"], int(figures[1]))

    def test_a_process_without_a_trace_says_why(self):
        for options, message in ("", "has run no coroutine yet"), ("enabled=0", "not instrumented"):
            self.start(options)
            self.tell("order 0")
            self.assert_refused(message, "report", self.pid)

    def test_a_deleted_file_is_still_read(self):
        self.start()
        self.tell("linger 3")
        os.unlink(self.trace)
        self.assertEqual(report(self.pid)["coroutines"]["live"], 3)

    def test_what_the_file_cannot_hold_is_read_from_memory(self):
        self.skip_unless_memory_is_readable()
        for file_limit in 0, 1 << 20:
            self.start("history=64K", file_limit)
            self.tell("linger 30000")
            coinstr("snapshot", self.pid, "-o", "spilled")
            for source in self.pid, "spilled":
                self.assertEqual(report(source)["coroutines"]["live"], 30000)
                self.assertEqual(report(source)["losses"]["spilled_traces"], 0)
            self.shop.communicate()
        self.assertIn("the file could not grow", coinstr("report", self.trace))
        self.assertIn(report(self.trace)["coroutines"]["live"], range(1, 30000))

    @unittest.skipUnless(os.geteuid() == 0, "it takes root to become another user")
    def test_another_user_is_refused(self):
        self.start()
        self.tell("order 1")
        # By descriptor, since that user may not be let into the build tree.
        with open(shutil.which("coinstr"), "rb") as program:
            self.assert_refused("may not be read", "report", self.pid, user="nobody", cwd="/",
                                program=f"/proc/self/fd/{program.fileno()}",
                                pass_fds=[program.fileno()])


unittest.main()
