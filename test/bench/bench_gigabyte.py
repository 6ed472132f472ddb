"""Each subcommand on a full 1 GB history."""

from bench_commands import ON_TRACES, record, time_all
from bench_scale import build
from harness import Bench

SLOW = True


def run(bench: Bench) -> None:
    trace = record(bench, "gigabyte", build(bench, "scale", "static"), "gigabyte",
                   options="history=1G")
    time_all(bench, "A trace", ON_TRACES, {"Full 1 GB history": trace}, rounds=1)
