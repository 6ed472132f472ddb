"""What a yield and a task cost, by runtime, with two threads, and with tracing off."""

import json
from typing import NamedTuple

from harness import Bench, Sample, against, output_of, table


class Workload(NamedTuple):
    title: str
    events: int
    history_goal: int


# A task: its creation, initial suspend, resume, finish and destruction, and its parent's
# suspend and resume.
WORKLOADS = {
    "yield": Workload("Yield", 2, 16),
    "yield_call": Workload("Yield, with a call in the slice", 2, 16),
    "task": Workload("Task", 7, 80),
    "task_inlined": Workload("Task, inlined into its parent", 7, 80),
}
DEFAULT_HISTORY = 16 << 20


def history_bytes(bench: Bench, name: str) -> Sample:
    """By how many operations a full history holds."""
    bench.run(bench.work / "switching-static", name)
    history = json.loads(output_of(bench.coinstr, "report", "--json", bench.trace))["history"]
    return Sample([DEFAULT_HISTORY / history["events"] * WORKLOADS[name].events])


def run(bench: Bench) -> None:
    plain = bench.compile("switching-plain", "switching.cpp")
    static = bench.compile("switching-static", "switching.cpp", *bench.static)
    shared = bench.compile("switching-shared", "switching.cpp", *bench.shared)
    results = bench.interleave({
        "plain": lambda: bench.run(plain, "clock", *WORKLOADS),
        "static": lambda: bench.run(static, *WORKLOADS),
        "shared": lambda: bench.run(shared, *WORKLOADS),
        "off": lambda: bench.run(static, *WORKLOADS, options="enabled=0"),
        "two": lambda: bench.run(static, "-t2", *WORKLOADS),
    }, rounds=5)
    clock = results["plain"]["clock"]
    costs, goals = [], []
    for name, workload in WORKLOADS.items():
        added = {variant: results[variant][name] - results["plain"][name] for variant in results}
        costs.append([workload.title, results["plain"][name], added["static"], added["shared"],
                      added["two"], added["off"], added["static"] / clock])
        two, off = added["two"] / added["static"], added["off"] / workload.events
        goals.append([workload.title, two, against(two, 1.1), off, against(off, 1)])
    print(f"Added ns of thread CPU time. One clock read takes {clock} ns.\n")
    table(["Work", "Untraced", "Static", "Shared", "Two threads", "enabled=0",
           "Static, in clock reads"], costs)
    table(["Work", "Two threads / one", "Goal", "enabled=0, ns a probe", "Goal"], goals)
    sizes = {name: history_bytes(bench, name) for name in ("yield", "task")}
    table(["Work", "Bytes of history", "Goal"],
          [[WORKLOADS[name].title, f"{size.median:.1f}",
            against(size, WORKLOADS[name].history_goal)] for name, size in sizes.items()])
