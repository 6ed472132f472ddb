"""The instructions that tracing adds, in all and by probe, as callgrind counts them."""

import collections
import pathlib
import re
import shutil

from bench_switching import WORKLOADS
from harness import Bench, Sample, Skip, against, table

GOALS = {"yield": 150, "task": 400}
OPERATIONS_A_BURST = 2 * 20000  # switching.cpp runs each burst once more to warm up.
PROBE = "__coinstr_v2_"


def count(bench: Bench, program: pathlib.Path, name: str, bursts: int) -> collections.Counter[str]:
    """Each function's own instructions."""
    profile = bench.work / "callgrind.out"
    # Valgrind makes time pass fifty times too fast, so epochs are made as long as they can be.
    bench.run("valgrind", "--tool=callgrind", f"--callgrind-out-file={profile}",
              "--compress-strings=no", program, f"-b{bursts}", name, options="stall=1s blocked=1s")
    counts: collections.Counter[str] = collections.Counter()
    for function, body in re.findall(r"^fn=(.*)\n((?:(?!fn=).*\n)*)", profile.read_text(), re.M):
        own = re.sub(r"^calls=.*\n.*\n", "", body, flags=re.M)
        counts[function] += sum(map(int, re.findall(r"^[-+*\d]+ (\d+)$", own, re.M)))
    return counts


def each_operation(bench: Bench, program: pathlib.Path, name: str) -> dict[str, float]:
    """The difference of two runs leaves out all that happens once."""
    short, long = count(bench, program, name, 1), count(bench, program, name, 3)
    return {function: (long[function] - short[function]) / (2 * OPERATIONS_A_BURST)
            for function in long}


def run(bench: Bench) -> None:
    if not shutil.which("valgrind"):
        raise Skip("install Debian's valgrind")
    # Debian's Valgrind cannot read Clang's debug information.
    plain = bench.compile("counted-plain", "switching.cpp", "-Wl,--strip-debug")
    traced = bench.compile("counted-static", "switching.cpp", "-Wl,--strip-debug", *bench.static)
    rows = []
    for name, workload in WORKLOADS.items():
        counts = each_operation(bench, traced, name)
        added = round(sum(counts.values()) - sum(each_operation(bench, plain, name).values()))
        probes = {function.removeprefix(PROBE): round(instructions)
                  for function, instructions in counts.items()
                  if function.startswith(PROBE) and instructions >= 1}
        rows.append([workload.title, added,
                     against(Sample([added]), GOALS[name]) if name in GOALS else "",
                     sum(probes.values()),
                     ", ".join(f"{probe} {probes[probe]}" for probe in sorted(probes))])
    table(["Work", "Added", "Goal", "In probes", "By probe"], rows)
