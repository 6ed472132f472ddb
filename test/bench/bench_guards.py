"""What a counted guard hit costs, beside an empty callback."""

from harness import Bench, against, table

GUARDS = "-fsanitize-coverage=trace-pc-guard"
WORKLOADS = {"one": "One guard", "many": "256 guards in turn", "map": "A std::map"}


def run(bench: Bench) -> None:
    source = "guard_hits.cpp"
    callbacks = bench.compile("guard-callbacks.o", "guard_callbacks.c", "-c")
    plain = bench.compile("guards-plain", source)
    empty = bench.compile("guards-empty", source, GUARDS, callbacks)
    static = bench.compile("guards-static", source, GUARDS, *bench.static)
    shared = bench.compile("guards-shared", source, GUARDS, *bench.shared)
    results = bench.interleave({
        "plain": lambda: bench.run(plain),
        "empty": lambda: bench.run(empty),
        "Static": lambda: bench.run(static),
        "Shared": lambda: bench.run(shared),
        "Static, two threads": lambda: bench.run(static, "2"),
        "Static, enabled=0": lambda: bench.run(static, options="enabled=0"),
    })
    rows = []
    for name, title in WORKLOADS.items():
        added = {variant: results[variant][name] - results["plain"][name] for variant in results}
        for variant in list(results)[2:]:
            ratio = added[variant] / added["empty"]
            rows.append([title, variant, added["empty"], added[variant], ratio, against(ratio, 4)])
    print("Added ns of thread CPU time for a hit, with the callback that Clang links.",
          "For the map, only the ratio is that of a hit.\n")
    table(["Work", "Runtime", "Empty callback", "Counted", "Ratio", "Goal"], rows)
