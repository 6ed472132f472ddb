"""Watches the desk through a pipe, and on a terminal that tmux provides."""

import re
import subprocess
import unittest
import unittest.mock

from desk import Desk, eventually, line_of


def read_table(output):
    """The next function table's cells, by function."""
    while "created/s  " not in (line := output.readline()):
        assert line, "top has ended"
    rows = {}
    while line := output.readline().strip():
        *cells, name = re.split(r"  +", line)
        rows[name.split()[0]] = dict(zip("live rate busy p99 hops running waiting".split(), cells))
    return rows


class Piped(Desk):
    def watch(self, *options):
        top = self.enterContext(subprocess.Popen(
            ["coinstr", "top", "-i", "100ms", *options, self.pid],
            stdout=subprocess.PIPE, text=True))
        self.addCleanup(top.kill)
        return top

    def test_rates_are_of_the_last_interval(self):
        self.start("visit 1000", "call 3")
        top = self.watch()
        rows = read_table(top.stdout)
        self.assertEqual([(name, row["live"], row["rate"]) for name, row in rows.items()],
                         [("desk::wait_for", "1,003", "0"), ("desk::visitor", "1,000", "0"),
                          ("desk::caller", "3", "0")])
        self.tell("visit 50")
        eventually(lambda: read_table(top.stdout)["desk::visitor"]["rate"] != "0")
        eventually(lambda: read_table(top.stdout)["desk::visitor"]["rate"] == "0")
        self.desk.kill()
        rest = top.stdout.read()
        self.assertTrue(rest.endswith("The process has ended.\n"))
        self.assertNotIn("\x1b", rest)
        self.assertEqual(top.wait(), 0)

    def test_the_usual_width_keeps_the_columns_that_show_a_hang(self):
        self.start("visit 1000")
        with unittest.mock.patch.dict("os.environ", COLUMNS="80"):
            tables = self.watch("--count", "1").stdout.read()
        self.assertRegex(tables, r"running +waiting +function(.|\n)*running +waiting +site")

    def test_a_stuck_slice_is_busy_and_hops_are_counted(self):
        self.start("visit 1", "jam", "shuttle 1")
        top = self.watch("--sort", "running")
        eventually(lambda: next(iter(read_table(top.stdout))) == "desk::search")
        self.assertEqual(read_table(top.stdout)["desk::search"]["busy"], "100.0%")
        for column in "hops", "p99":
            eventually(lambda: read_table(top.stdout)["desk::courier"][column] != "-")

    def test_count_and_sites(self):
        self.start("visit 4")
        text = self.watch("--count", "2", "--sites").stdout.read()
        self.assertEqual(len(re.findall(
            rf"\n +4 +0 .* desk::wait_for desk.cpp:{line_of('waits')} +Queue::Yield", text)), 2)
        self.assert_refused("cannot sort by 'size'", "top", "--sort", "size", self.pid)
        self.assert_refused("at least 10ms", "top", "--interval", "0", self.pid)


class Screen(Desk):
    def tmux(self, *arguments):
        return subprocess.check_output(
            ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *arguments], text=True)

    def shows(self, pattern):
        try:
            eventually(lambda: re.search(pattern, self.tmux("capture-pane", "-p"), re.S))
        except AssertionError:
            self.fail(f"no {pattern} in:\n{self.tmux('capture-pane', '-p')}")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def test_keys_resizing_and_the_end(self):
        self.start("visit 5", "call 2")
        self.tmux("new-session", "-d", "-x", "100", "-y", "20", "sh", "-c",
                  f"coinstr top -i 100ms {self.pid}; echo left with $?; read line")
        self.addCleanup(self.tmux, "kill-session")
        self.shows(r"14 live.*wait_for.*visitor.*caller.*sort: live")
        self.press("Left")
        self.shows(r"caller.*visitor.*wait_for.*sort: name")
        self.press("Down", "Enter")
        self.shows(r"Stacks through desk::visitor.*5 stacks.*desk::wait_for")
        self.assertNotIn("caller", self.tmux("capture-pane", "-p"))
        self.press("Enter", "Tab")
        self.shows(r"resumes/s.*waiting +site")
        self.tmux("resize-window", "-x", "60", "-y", "7")
        self.shows(r"^desk [^\n]*\n[^\n]*\n\n[^\n]*hops/s +site\n([^\n]*\n){2}Enter stacks")
        self.desk.kill()
        self.shows("The process has ended")
        self.press("q")
        self.shows("left with 0")


unittest.main()
