"""Each subcommand on a small trace, a full history, 10,000 sites and a million live coroutines."""

import contextlib
import functools
import pathlib
import subprocess
from typing import Iterator, Mapping, Sequence

from bench_scale import build
from harness import Argument, Bench, Figures, table, time_command

ON_TRACES = ["report", "report --json", "events", "events --json", "events --id 1", "dump",
             "dump --json", "check", "export --format perfetto", "export --format pprof",
             "export --format prometheus", "export --format html"]
ON_PROCESSES = ["report", "dump", "snapshot", "top --count 1 --interval 10ms"]
FINDINGS = 1


def record(bench: Bench, name: str, *command: Argument, options: str = "") -> pathlib.Path:
    bench.run(*command, options=options)
    return bench.trace.replace(bench.work / f"{name}.trace")


@contextlib.contextmanager
def running(bench: Bench, program: pathlib.Path, workload: str) -> Iterator[str]:
    """Gives the ID of a process that has done WORKLOAD and waits."""
    with subprocess.Popen([program, workload, "wait"], env=bench.environment(), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        for line in process.stdout:
            if line.startswith("waiting"):
                break
        yield str(process.pid)


def time_subcommand(bench: Bench, command: str, subject: Argument) -> Figures:
    output = bench.work / "output"
    words: list[Argument] = [*command.split()]
    if words[0] in ("export", "snapshot"):
        words += ["-o", output]
    figures = time_command(bench.coinstr, *words, subject, statuses=(0, FINDINGS))
    output.unlink(missing_ok=True)
    return figures


def time_all(bench: Bench, title: str, commands: Sequence[str], subjects: Mapping[str, Argument],
             rounds: int = 3) -> None:
    rows = []
    for command in commands:
        results = bench.interleave({
            name: functools.partial(time_subcommand, bench, command, subject)
            for name, subject in subjects.items()}, rounds)
        rows.append([f"`{command}`", *(
            f"{figures['cpu_ns'] / 1e6} ms, {figures['peak_bytes'].median / 1e6:.0f} MB"
            for figures in results.values())])
    table([title, *subjects], rows)
    for subject in subjects.values():
        if isinstance(subject, pathlib.Path):
            subject.unlink()


def time_record(bench: Bench, program: pathlib.Path) -> None:
    recorder: list[Argument] = [bench.coinstr, "record", "-o", bench.trace, "--"]
    rows = []
    for title, workload in ("One yield", "one_yield"), ("4 million yields", "fresh_history"):
        results = bench.interleave({
            "alone": functools.partial(bench.run, program, workload, options="history=1G"),
            "recorded": functools.partial(bench.run, *recorder, program, workload)})
        rows.append([title, *(figures["wall_ns"] / 1e6 for figures in results.values())])
    table(["Wall ms", "Alone", "Under `record`"], rows)


def run(bench: Bench) -> None:
    scale = build(bench, "scale", "static")
    time_all(bench, "A trace", ON_TRACES, {
        "One yield": record(bench, "small", scale, "one_yield"),
        "Full 16 MB history": record(bench, "full", scale, "fresh_history"),
        "10,000 sites": record(bench, "sites", build(bench, "sites", "static")),
        "A million live": record(bench, "live", scale, "million_live"),
    })
    with running(bench, scale, "one_yield") as small, running(bench, scale, "million_live") as big:
        time_all(bench, "A process", ON_PROCESSES, {"One yield": small, "A million live": big})
    time_record(bench, scale)
