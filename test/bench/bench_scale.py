"""Many coroutines, sites and threads; memory; start-up; and the calls of coinstr.h."""

import functools
import pathlib
from typing import Sequence

from harness import Argument, Bench, Figures, Results, against, table

MILLION = 1_000_000
COSTS = {
    "create_live": "Creating each of a million live coroutines",
    "random_order": "A yield, a million live coroutines in random order",
    "many_sites": "A yield, 10,000 sites in turn",
    "site_start": "The first yield at each of those sites",
    "many_threads": "A yield, 1,000 threads",
    "thread_start": "The first coroutine of each of those threads",
    "foreign_frees": "A frame created on one thread and freed on another",
    "fresh_history": "A yield, while `history=1G` fills",
}
CALLS = {
    "current_id": "`coinstr_current_id`",
    "few_labels": "`coinstr_set_label`, 16 texts in turn",
    "new_labels": "`coinstr_set_label`, a new text each time",
}
RUNTIMES = ("static", "shared")
VARIANTS = ("plain", *RUNTIMES)


def build(bench: Bench, source: str, variant: str) -> pathlib.Path:
    flags: dict[str, list[Argument]] = {"plain": [], "static": ["-DWITH_API", *bench.static],
                                        "shared": ["-DWITH_API", *bench.shared]}
    return bench.compile(f"{source}-{variant}", f"{source}.cpp", *flags[variant])


def compare(bench: Bench, workload: str, variants: Sequence[str], rounds: int) -> Results:
    return bench.interleave({
        variant: functools.partial(bench.run, build(bench, "scale", variant), workload)
        for variant in variants}, rounds)


def costs(bench: Bench) -> None:
    def workloads(scale: pathlib.Path, sites: pathlib.Path) -> Figures:
        figures = bench.run(sites) | bench.run(scale, "fresh_history", options="history=1G")
        for workload in "million_live", "thousand_threads", "foreign_frees":
            figures |= bench.run(scale, workload)
        return figures

    results = bench.interleave({
        variant: functools.partial(workloads, build(bench, "scale", variant),
                                   build(bench, "sites", variant))
        for variant in VARIANTS}, rounds=5)
    table(["Thread CPU ns", "Untraced", "Added, static", "Added, shared"],
          [[title, results["plain"][name],
            *(results[runtime][name] - results["plain"][name] for runtime in RUNTIMES)]
           for name, title in COSTS.items()])
    scattered = results["static"]["random_order"] - results["plain"]["random_order"]
    table(["Added ns", "Measured", "Goal"],
          [[COSTS["random_order"], scattered, against(scattered, 85)]])


def footprint(bench: Bench) -> None:
    memory = compare(bench, "live_bytes", VARIANTS, rounds=3)
    start = compare(bench, "one_yield", VARIANTS, rounds=201)
    rows = []
    for title, results, figure, goal in (("Bytes a live coroutine", memory, "live_bytes", 128),
                                         ("Start-up and exit, ms", start, "wall_ns", 1)):
        added = [(results[runtime][figure] - results["plain"][figure]) / MILLION
                 for runtime in RUNTIMES]
        rows.append([title, *(f"{sample:.2f}" for sample in added),
                     against(max(added, key=lambda sample: sample.median), goal)])
    table(["Added", "Static", "Shared", "Goal"], rows)


def calls(bench: Bench) -> None:
    results = compare(bench, "api", RUNTIMES, rounds=5)
    table(["ns a call", "Static", "Shared"],
          [[title, *(results[runtime][name] for runtime in RUNTIMES)]
           for name, title in CALLS.items()])


def run(bench: Bench) -> None:
    costs(bench)
    footprint(bench)
    calls(bench)
