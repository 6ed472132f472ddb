"""The slowest single yield in a minute, while the disk writes the trace and other data back."""

import os
import tempfile
import threading

from bench_scale import build
from harness import Bench, Figures, table

SLOW = True
SECONDS = "60"


def keep_disk_busy(bench: Bench, stop: threading.Event) -> None:
    """Syncing the trace does each second what the kernel would do every half minute."""
    block = os.urandom(32 << 20)
    with tempfile.TemporaryFile(dir=bench.work) as other:
        while not stop.wait(1):
            os.pwrite(other.fileno(), block, 0)
            os.fsync(other.fileno())
            if bench.trace.exists():
                with bench.trace.open("rb") as trace:
                    os.fsync(trace.fileno())


def measure(bench: Bench, variant: str) -> Figures:
    program = build(bench, "latency", variant)
    stop = threading.Event()
    writer = threading.Thread(target=keep_disk_busy, args=(bench, stop))
    writer.start()
    try:
        return bench.run(program, SECONDS)
    finally:
        stop.set()
        writer.join()


def run(bench: Bench) -> None:
    results = {"Untraced": measure(bench, "plain"), "Traced": measure(bench, "static")}
    table(["", "Slowest, µs", "Over 100 µs", "Over 1 ms"],
          [[title, *(f"{value:.0f}" for value in
                     (figures["slowest"] / 1000, figures["slow"], figures["very_slow"]))]
           for title, figures in results.items()])
