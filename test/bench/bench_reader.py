"""Decoding a history, and `report` on a large history and on 1,000 traces."""

import functools

from bench_commands import record
from harness import Bench, output_of, table, time_command

TASKS = 3_000_000
TRACES = 1000


def run(bench: Bench) -> None:
    build = bench.work.parent
    output_of("cmake", "--build", build, "--target", "programs-decode")
    program = bench.compile("history", "history.cpp", *bench.static)
    traces = {threads: record(bench, f"threads-{threads}", program, str(threads),
                              str(TASKS // threads), options="history=1G")
              for threads in (1, 2, 64)}
    results = bench.interleave({
        str(threads): functools.partial(bench.run, build / "bin/programs-decode", trace)
        for threads, trace in traces.items()}, rounds=5)
    table(["Threads", "Million events", "Million a second (goal: 50)", "Peak MB"],
          [[threads, f"{figures['events'].median / 1e6:.0f}",
            figures["events"] / figures["decode_ns"] * 1e3, figures["peak_bytes"] / 1e6]
           for threads, figures in results.items()])

    small = [record(bench, f"small-{i}", program, "2", "10") for i in range(TRACES)]
    results = bench.interleave({
        title: functools.partial(time_command, bench.coinstr, "report", *paths)
        for title, paths in (("A small trace", small[:1]),
                             ("That history of 2 threads (goal: 50)", [traces[2]]),
                             ("1,000 small traces (goal: 2,000)", small))}, rounds=5)
    table(["`report`", "CPU ms"],
          [[title, figures["cpu_ns"] / 1e6] for title, figures in results.items()])
    for trace in [*traces.values(), *small]:
        trace.unlink()
