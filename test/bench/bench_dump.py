"""`dump` from a thousand to ten million live coroutines, `top`, and the await edges."""

import contextlib
import functools
import subprocess
from typing import Iterator

from harness import Argument, Bench, Failure, Sample, against, table, time_command

MILLION = 1_000_000
CASES = [("chains", 1000), ("chains", 100_000), ("chains", MILLION), ("chains", 10 * MILLION),
         ("scattered", MILLION), ("fan-out", MILLION), ("deep", 100_000)]
FORMS: dict[str, list[str]] = {"grouped": [], "tree": ["--tree"]}
TABLES = 21


@contextlib.contextmanager
def standing(bench: Bench, shape: str, count: int) -> Iterator[str]:
    """Gives the ID of a process that has COUNT live coroutines."""
    program = bench.compile("stacks", "stacks.cpp", *bench.static)
    with subprocess.Popen([program, shape, str(count)], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, env=bench.environment()) as process:
        if not (process.stdout and process.stdout.readline()):
            raise Failure(f"stacks {shape} {count} ended early")
        yield str(process.pid)
    bench.trace.unlink()


def time_dump(bench: Bench, shape: str, count: int) -> list[object]:
    with standing(bench, shape, count) as pid:
        results = bench.interleave({
            name: functools.partial(time_command, bench.coinstr, "dump", *options, pid)
            for name, options in FORMS.items()}, rounds=3)
    seconds, peak = results["grouped"]["cpu_ns"] / 1e9, results["grouped"]["peak_bytes"] / 1e6
    goals = f"{against(seconds, 1)}; {against(peak, 300)}" if count == MILLION else ""
    return [shape, f"{count:,}", seconds * 1e3, seconds * 1e9 / count, peak,
            results["tree"]["cpu_ns"] / 1e6, goals]


def time_top(bench: Bench) -> Sample:
    """The percentage of a core at one table a second: what further tables add to the first."""
    with standing(bench, "scattered", 100_000) as pid:
        results = bench.interleave({
            count: functools.partial(time_command, bench.coinstr, "top", "--interval", "50ms",
                                     "--count", count, pid)
            for count in ("1", str(TABLES))}, rounds=3)
    return (results[str(TABLES)]["cpu_ns"] - results["1"]["cpu_ns"]) / (TABLES - 1) / 1e9 * 100


def time_edges(bench: Bench) -> Sample:
    """What tracing adds to an await of a child, beyond what it adds to an await of nothing."""
    builds: dict[str, list[Argument]] = {"plain": [], "traced": bench.static}
    results = bench.interleave({
        name: functools.partial(bench.run, bench.compile(f"edges-{name}", "edges.cpp", *flags))
        for name, flags in builds.items()})
    extra = {name: figures["child"] - figures["nothing"] for name, figures in results.items()}
    return extra["traced"] - extra["plain"]


def run(bench: Bench) -> None:
    table(["Shape", "Live", "CPU ms", "ns each", "Peak MB", "`--tree` ms", "Goals, s and MB"],
          [time_dump(bench, shape, count) for shape, count in CASES])
    share = time_top(bench)
    edge = time_edges(bench)
    table(["Cost", "Measured", "Goal"],
          [["`top` at 100,000 live, % of a core", share, against(share, 2)],
           ["An await edge, ns a suspend", edge, against(edge, 2)]])
