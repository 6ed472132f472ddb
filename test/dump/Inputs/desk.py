"""Starts ./desk for a test, and tells it what to do."""

import json
import os
import pathlib
import subprocess
import time
import unittest

from traces import coinstr

SOURCE = pathlib.Path(__file__).with_suffix(".cpp")
YAMA = pathlib.Path("/proc/sys/kernel/yama/ptrace_scope")

needs_debugging = unittest.skipIf(os.geteuid() != 0 and YAMA.exists() and int(YAMA.read_text()) > 0,
                                  "Yama lets no process look at its sibling's threads")


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    number, = (i for i, text in enumerate(lines, 1) if text.endswith(f"// {comment}"))
    return number


def live(source, *options, name=""):
    coroutines = json.loads(coinstr("dump", "--json", source, *options))["coroutines"]
    return [each for each in coroutines if each["function"].startswith(f"desk::{name}")]


def eventually(look):
    deadline = time.monotonic() + 120
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return seen


class Desk(unittest.TestCase):
    def start(self, *commands, options="", program="./desk"):
        self.trace = f"{self._testMethodName}.trace"
        pathlib.Path(self.trace).unlink(missing_ok=True)
        self.desk = self.enterContext(subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            env={**os.environ, "COINSTR_OPTIONS": f"output={self.trace} history=0 {options}"}))
        self.addCleanup(self.desk.kill)
        self.pid = str(self.desk.pid)
        self.tell(*commands)

    def tell(self, *commands):
        for command in commands:
            print(command, file=self.desk.stdin, flush=True)
            self.assertEqual(self.desk.stdout.readline(), "" if command == "crash" else "ok\n")

    def assert_refused(self, message, *arguments):
        result = subprocess.run(["coinstr", *arguments], capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn(message, result.stderr)
