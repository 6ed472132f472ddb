"""What the checks add to a short slice and to a lock, and what a watcher takes of a core."""

import functools
import os
import pathlib
import subprocess
import time

from harness import Bench, Figures, against, table

# The checks' only work beyond a comparison is done once an epoch, whose length these set.
LONG_EPOCHS = "stall=1000s blocked=1000s"
SHORT_EPOCHS = "blocked=160us"
DEFAULT_EPOCH_NS, SHORT_EPOCH_NS, LONG_EPOCH_NS = 625_000, 20_000, 1 << 22


def own_cpu_ns(pid: int) -> int:
    return int(pathlib.Path(f"/proc/{pid}/schedstat").read_text().split()[0])


def share_of_core(pid: int) -> float:
    """In percent, over two seconds, once it has opened what it needs."""
    time.sleep(0.7)
    start, used = time.monotonic_ns(), own_cpu_ns(pid)
    time.sleep(2)
    return 100 * (own_cpu_ns(pid) - used) / (time.monotonic_ns() - start)


def watch(bench: Bench, *command: str | os.PathLike[str]) -> Figures:
    quiet = subprocess.DEVNULL
    with subprocess.Popen([bench.coinstr, "record", "--", *command], stderr=quiet,
                          env=bench.environment("history=16M")) as record:
        figures = {"record": share_of_core(record.pid)}
    with subprocess.Popen(command, env=bench.environment()) as program:
        with subprocess.Popen([bench.coinstr, "check", "--watch", str(program.pid)],
                              stdout=quiet) as check:
            return figures | {"check": share_of_core(check.pid)}


def time_slices(bench: Bench) -> None:
    program = bench.compile("switching-static", "switching.cpp", *bench.static)
    results = bench.interleave({
        options: functools.partial(bench.run, program, "yield", options=options)
        for options in (LONG_EPOCHS, SHORT_EPOCHS)})
    # The default's cost is below the noise, so it is scaled down from that of very short epochs.
    added = results[SHORT_EPOCHS]["yield"] - results[LONG_EPOCHS]["yield"]
    default = added * (1 / DEFAULT_EPOCH_NS) / (1 / SHORT_EPOCH_NS - 1 / LONG_EPOCH_NS)
    table(["Added to a short slice, ns", "With 20 µs epochs", "Scaled to the default", "Goal"],
          [["Asking the kernel", added, default, against(default, 2)]])


def time_locks(bench: Bench, traced: pathlib.Path) -> None:
    plain = bench.compile("watched-plain", "watched.cpp")
    results = bench.interleave({"plain": lambda: bench.run(plain),
                                "traced": lambda: bench.run(traced)}, rounds=5)
    table(["Lock and unlock, ns", "Untraced", "Added"],
          [[f"{place.capitalize()} a coroutine", results["plain"][place],
            results["traced"][place] - results["plain"][place]] for place in ("inside", "outside")])


def run(bench: Bench) -> None:
    traced = bench.compile("watched-traced", "watched.cpp", *bench.static)
    time_slices(bench)
    time_locks(bench, traced)
    loads = {"1 thread of short slices": ("yields", "1"), "8 busy threads": ("computes", "8"),
             "8 threads that keep blocking": ("blocks", "8"), "100 hung threads": ("hangs", "100")}
    results = bench.interleave({title: functools.partial(watch, bench, traced, *arguments)
                                for title, arguments in loads.items()}, rounds=1)
    table(["Watcher, % of a core", "record", "Goal", "check --watch", "Goal"],
          [[title, shares["record"], against(shares["record"], 2), shares["check"],
            against(shares["check"], 2)] for title, shares in results.items()])
