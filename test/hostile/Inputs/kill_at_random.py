"""kill_at_random.py PROGRAM RUNS: compares each trace with the tallies of three threads."""

import os
import pathlib
import random
import struct
import subprocess
import sys
import time

import traces

THREADS = 3


def run_and_kill(program, seconds):
    tallies = pathlib.Path("tallies")
    tallies.write_bytes(bytes(4096))
    options = {"COINSTR_OPTIONS": "output=trace,history=128K"}
    with subprocess.Popen([program], env=options, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(seconds)
        process.kill()
    rows = [struct.unpack_from("qq", tallies.read_bytes(), 64 * i) for i in range(THREADS)]
    return [sum(column) for column in zip(*rows)]


def main(program, runs):
    chance = random.Random(1)
    for run in range(runs):
        created, resumed = run_and_kill(program, chance.uniform(0, 0.003))
        totals = traces.report("trace")
        extra_created = totals["coroutines"]["created"] - 1 - created
        extra_resumed = sum(site["resumes"] for site in totals["sites"]) - 1 - resumed
        assert min(extra_created, extra_resumed) >= 0, (run, extra_created, extra_resumed)
        assert extra_created + extra_resumed <= THREADS, (run, extra_created, extra_resumed)
        assert totals["coroutines"]["live"] <= THREADS, (run, totals["coroutines"])
        if run % 10 == 0:
            assert traces.coinstr("events", "--json", "trace").endswith("}\n"), run
        os.remove("trace")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
