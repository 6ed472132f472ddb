"""A yield and a task, beside XRay's flight recorder and Tracy's zones."""

import pathlib
from typing import Callable

import tracy
from bench_switching import WORKLOADS
from harness import Bench, Figures, Results, Sample, Skip, against, output_of, table

Variants = dict[str, Callable[[], Figures]]

XRAY_GOALS = {"yield": 0.4, "task": 0.4}
TRACY_GOALS = {"yield": 0.5, "yield_call": 1.0, "task": 0.5, "task_inlined": 0.5}


def xray(bench: Bench) -> Variants:
    library = output_of(bench.llvm_bin / "clang", "--print-runtime-dir").strip()
    if not any(pathlib.Path(library).parent.glob("*/libclang_rt.xray-fdr*")):
        raise Skip("XRay: install libclang-rt-N-dev for this Clang")
    program = bench.compile("switching-xray", "switching.cpp", "-DWITH_XRAY", "-fxray-instrument",
                            "-fxray-instruction-threshold=1")
    return {"xray": lambda: bench.run(program, "-b20", *XRAY_GOALS)}


def tracy_zones(bench: Bench) -> Variants:
    program = bench.compile("switching-tracy", "switching.cpp", *tracy.compile_flags(),
                            *tracy.link_flags())
    command = [*tracy.runner(), program]
    return {"tracy": lambda: bench.run(*command, "-b20", *TRACY_GOALS),
            "tracy in bursts": lambda: bench.run(*command, "-b5", "-p", *TRACY_GOALS)}


def added(results: Results, variant: str, name: str, collectors: bool) -> Sample:
    baseline = results["plain"][name]
    if collectors:
        baseline -= results[variant][f"{name}.others"]
    return results[variant][name] - baseline


def compare(results: Results, peer: str, goals: dict[str, float], collectors: bool = False) -> None:
    """A peer that ran in several ways is judged, row by row, by its best."""
    rows = []
    for name, goal in goals.items():
        ours = added(results, "coinstr", name, collectors)
        theirs = min((added(results, variant, name, collectors) for variant in results
                      if variant.startswith(peer.lower())), key=lambda sample: sample.median)
        rows.append([WORKLOADS[name].title, ours, theirs, ours / theirs,
                     against(ours / theirs, goal)])
    what = "Added ns, with collectors" if collectors else "Added ns, traced thread"
    table([what, "coinstr", peer, "Ratio", "Goal"], rows)


def run(bench: Bench) -> None:
    plain = bench.compile("switching-plain", "switching.cpp")
    static = bench.compile("switching-static", "switching.cpp", *bench.static)
    variants: Variants = {"plain": lambda: bench.run(plain, *WORKLOADS),
                          "coinstr": lambda: bench.run(static, *WORKLOADS)}
    for peer in xray, tracy_zones:
        try:
            variants |= peer(bench)
        except Skip as reason:
            print(f"Skipped {reason}\n")
    results = bench.interleave(variants)
    if "xray" in results:
        compare(results, "XRay", XRAY_GOALS)
    if "tracy" in results:
        compare(results, "Tracy", TRACY_GOALS)
        compare(results, "Tracy", dict.fromkeys(TRACY_GOALS, 0.2), collectors=True)
