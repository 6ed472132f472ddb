"""Dumps the desk while it runs, hangs and dies."""

import json
import pathlib
import re
import resource
import shutil
import subprocess
import time
import unittest

from desk import Desk, eventually, line_of, live, needs_debugging
from traces import coinstr


def places(frames):
    return [(re.split(r"[(<[]", frame["function"])[0], frame["line"]) for frame in frames
            if frame["file"].endswith("desk.cpp")]


class Dump(Desk):
    def test_each_coroutine_is_described(self):
        before = time.monotonic_ns()
        self.start("visit 1 first")
        time.sleep(0.1)
        visitor, waiter = live(self.pid)
        elapsed = time.monotonic_ns() - before
        expected = {"state": "suspended", "line": line_of("waits"), "awaiter": "Queue::Yield",
                    "label": "first", "tid": self.desk.pid, "created_by": visitor["id"],
                    "awaits": [], "blocked_in": None}
        self.assertEqual({key: waiter[key] for key in expected}, expected)
        self.assertEqual((visitor["created_by"], visitor["awaits"]), (None, [waiter["id"]]))
        self.assertTrue(0.09e9 < waiter["for_ns"] < elapsed * 1.01)
        self.assertGreater(waiter["frame_bytes"], 16)
        self.assertEqual(places([visitor["created_at"], waiter["created_at"]]),
                         [("desk::admit", line_of("admits")), ("desk::visitor", line_of("visits"))])
        self.assertRegex(
            coinstr("dump", "--id", str(waiter["id"]), self.pid),
            rf'#{waiter["id"]} "first" suspended for .* on desk \({self.pid}\), '
            rf'frame of {waiter["frame_bytes"]} B.*\n'
            rf' +desk::wait_for +desk.cpp:{line_of("waits")} ')

    def test_equal_stacks_are_grouped(self):
        self.start("visit 1 oldest", "visit 999 later", "call 2")
        dump = json.loads(coinstr("dump", "--json", self.pid))
        self.assertEqual([stack["count"] for stack in dump["stacks"]], [1000, 2])
        self.assertEqual(sum(stack["bytes"] for stack in dump["stacks"]),
                         sum(each["frame_bytes"] for each in dump["coroutines"]
                             if not each["elided"]))
        self.assertRegex(coinstr("dump", self.pid),
                         r'2,004 live coroutines in .*\n\n1,000 stacks, .* KiB; oldest: #2 "oldest"'
                         r".*\n +desk::wait_for .*\n +desk::visitor ")
        self.assertIn("and 1 more group,", coinstr("dump", "--limit", "1", self.pid))
        self.assertEqual(coinstr("dump", "--each", self.pid).count("frame of"), 2004)
        for text, count in ("oldest", 2), ("caller", 4), ("wait_for", 2004), ("absent", 0):
            self.assertEqual(len(live(self.pid, "--filter", text)), count)

    def test_a_label_stays_text(self):
        self.start("visit 1 \x1b[2J")
        for form in [], ["--each"], ["--json"]:
            self.assertRegex(coinstr("dump", *form, self.pid), r'"\\(x|u00)1b\[2J"')

    def test_since_shows_what_grew(self):
        self.start("visit 500", "call 7", "nest 2")
        coinstr("snapshot", self.pid, "-o", "before")
        self.tell("visit 3", "ring", "nest 3")
        text = coinstr("dump", "--since", "before", self.pid)
        self.assertIn("2 groups of stacks grew and 1 shrank", text)
        self.assertEqual(re.findall(r"^\+.* stacks?", text, re.M),
                         ["+3, from 500 to 503 stacks", "+1, from 0 to 1 stack"])
        stacks = json.loads(coinstr("dump", "--json", "--since", "before", self.pid))["stacks"]
        self.assertEqual([(each["earlier_count"], each["count"]) for each in stacks],
                         [(500, 503), (0, 1)])
        self.start("visit 1")
        self.assert_refused("another process", "dump", "--since", "before", self.pid)

    @needs_debugging
    def test_a_blocked_coroutine_shows_its_call_and_native_stack(self):
        self.start("visit 3", "jam")
        search = eventually(lambda: [each for each in live(self.pid) if each["blocked_in"]])[0]
        self.assertEqual((search["state"], search["blocked_in"]), ("running", "futex"))
        self.assertEqual(places(search["native_stack"])[:2],
                         [("desk::open_drawer", line_of("locks")),
                          ("desk::search", line_of("searches"))])
        self.assertRegex(coinstr("dump", self.pid),
                         r"^.*\n.*\n\n#\d+ running for .*, blocked in futex\n +desk::search .*\n"
                         r" +desk::clerk .*\n +native stack:")
        self.assertRegex(coinstr("dump", self.pid), r"desk::open_drawer<char> at desk.cpp:\d+\n")
        self.assertRegex(coinstr("dump", self.pid), r"… \d+ library frames\n")
        self.assertNotIn("library frames", coinstr("dump", "--all", self.pid))

    @needs_debugging
    def test_a_sleep_in_await_suspend_is_seen_and_not_disturbed(self):
        self.start("visit 1", "nap")
        sleeper = eventually(lambda: [each for each in live(self.pid) if each["blocked_in"]])[0]
        status = pathlib.Path(f"/proc/{self.pid}/task/{sleeper['tid']}/status")
        switches = re.findall(r"ctxt_switches.*", status.read_text())
        self.assertIn("inside await_suspend, blocked in clock_nanosleep", coinstr("dump", self.pid))
        self.assertEqual(re.findall(r"ctxt_switches.*", status.read_text()), switches)

    def test_a_spinning_coroutine_is_in_no_call(self):
        self.start("visit 1", "spin")
        spinner, = eventually(lambda: live(self.pid, name="spinner"))
        self.assertEqual((spinner["state"], spinner["blocked_in"]), ("running", None))

    def test_after_a_crash_the_running_come_first(self):
        self.start("visit 20", "crash")
        self.desk.wait()
        faulty, blamed, *rest = live(self.trace)
        self.assertEqual([each["function"] for each in (faulty, blamed)],
                         ["desk::faulty()", "desk::blamed()"])
        self.assertEqual({each["state"] for each in rest}, {"suspended"})
        self.assertRegex(coinstr("dump", self.trace),
                         rf"(?s)\n#{faulty['id']} running.*with #{faulty['id']} nested.*20 stacks")

    def test_an_ended_process_is_read_from_its_file(self):
        for end in "kill", "communicate":
            self.start("visit 2")
            getattr(self.desk, end)()
            self.desk.wait()
            self.assertEqual(len(live(self.trace)), 4)
            self.assert_refused("no such process", "dump", self.pid)

    def test_creation_stack_has_inlined_calls(self):
        self.start("visit 1", options="creation_stack=4")
        frames = live(self.pid, name="visitor")[0]["creation_stack"]
        self.assertEqual(places(frames), [("desk::admit", line_of("admits")),
                                          ("desk::obey", line_of("obeys")),
                                          ("main", line_of("reads"))])
        self.assertTrue(frames[0]["inlined"])
        self.assertIn(f"desk::admit at desk.cpp:{line_of('admits')} (inlined)",
                      coinstr("dump", self.pid))

    def test_a_changed_binary_is_noticed(self):
        shutil.copy("desk", "changing")
        self.start("visit 1", program="./changing")
        notes = subprocess.check_output(["llvm-readelf", "--notes", "desk"], text=True)
        build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
        pathlib.Path("changing").unlink()
        pathlib.Path("changing").write_bytes(
            pathlib.Path("desk").read_bytes().replace(build_id, build_id[::-1]))
        self.assertIn("desk::admit at", coinstr("dump", self.pid))
        self.desk.communicate()
        result = subprocess.run(["coinstr", "dump", self.trace], capture_output=True, text=True)
        self.assertIn("changing has changed since it ran (its build ID differs)", result.stderr)
        self.assertRegex(result.stdout, r"desk::visitor +desk.cpp.*\n.* created in changing\+0x")

    def test_a_deep_chain_needs_no_deep_stack(self):
        self.start("nest 100000")
        for form, text in ([], "× 99,999"), (["--tree"], "99,999 deep"), (["--json"], ":100000,"):
            self.assertIn(text, subprocess.check_output(
                ["coinstr", "dump", *form, self.pid], text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (256 << 10,) * 2)))

    def test_no_record_is_torn(self):
        self.start("shuttle 500")
        awaiters = {("desk::courier", line_of("goes here")): "Task<void>::Awaiter",
                    ("desk::courier", line_of("goes there")): "ThreadPool::Schedule",
                    ("desk::errand", line_of("runs an errand")): "ThreadPool::Schedule"}
        for _ in range(20):
            coroutines = live(self.pid)
            by_id = {each["id"]: each for each in coroutines}
            self.assertEqual(len(by_id), len(coroutines))
            for each in coroutines:
                name = each["function"].split("(")[0]
                self.assertNotIn("interrupted", each)
                self.assertFalse(each["awaits_destroyed"])
                self.assertEqual(each["created_by"] is None, name == "desk::courier")
                if each["kind"] == "await":
                    self.assertEqual(each["awaiter"], awaiters[name, each["line"]])
                for awaited in each["awaits"]:
                    self.assertEqual((each["state"], each["line"], by_id[awaited]["created_by"]),
                                     ("suspended", line_of("goes here"), each["id"]))

    def test_misuse_is_explained(self):
        self.start("visit 1")
        self.assert_refused("no coroutine with ID 99", "dump", "--id", "99", self.pid)
        self.assert_refused("choose one", "dump", "--tree", "--json", self.pid)
        self.assert_refused("--limit", "dump", "--limit", "-1", self.pid)


unittest.main()
