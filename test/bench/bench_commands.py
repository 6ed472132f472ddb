"""Each subcommand on a small trace, a full history, 10,000 sites and a million live coroutines."""

import functools
import pathlib
from typing import Mapping

from bench_scale import build
from harness import Argument, Bench, Figures, table, time_command

COMMANDS = ["report", "report --json", "events", "events --json", "events --id 1", "dump",
            "dump --json", "check", "export --format perfetto", "export --format pprof",
            "export --format prometheus", "export --format html"]
FINDINGS = 1


def record(bench: Bench, name: str, *command: Argument, options: str = "") -> pathlib.Path:
    bench.run(*command, options=options)
    return bench.trace.replace(bench.work / f"{name}.trace")


def time_subcommand(bench: Bench, command: str, trace: pathlib.Path) -> Figures:
    output = bench.work / "export"
    words: list[Argument] = [*command.split()]
    if words[0] == "export":
        words += ["-o", output]
    figures = time_command(bench.coinstr, *words, trace, statuses=(0, FINDINGS))
    output.unlink(missing_ok=True)
    return figures


def time_all(bench: Bench, traces: Mapping[str, pathlib.Path], rounds: int) -> None:
    rows = []
    for command in COMMANDS:
        results = bench.interleave({title: functools.partial(time_subcommand, bench, command, trace)
                                    for title, trace in traces.items()}, rounds)
        rows.append([f"`{command}`", *(
            f"{figures['cpu_ns'] / 1e6} ms, {figures['peak_bytes'].median / 1e6:.0f} MB"
            for figures in results.values())])
    table(["CPU time, peak memory", *traces], rows)
    for trace in traces.values():
        trace.unlink()


def run(bench: Bench) -> None:
    scale = build(bench, "scale", "static")
    time_all(bench, {
        "One yield": record(bench, "small", scale, "one_yield"),
        "Full 16 MB history": record(bench, "full", scale, "fresh_history"),
        "10,000 sites": record(bench, "sites", build(bench, "sites", "static")),
        "A million live": record(bench, "live", scale, "million_live"),
    }, rounds=3)
