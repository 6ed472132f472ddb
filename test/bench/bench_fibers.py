"""What a switch of stackful coroutines costs."""

import json

from harness import Bench, against, table

TRIPS = {
    "boost": "Boost.Context, thread and fiber",
    "boost_pair": "Boost.Context, two fibers",
    "ucontext": "ucontext, thread and fiber",
}
GOAL = 1.5


def run(bench: Bench) -> None:
    site = json.loads((bench.work.parent / "site.json").read_text())
    fibers = ["-lboost_context", *site["fibers_link_flags"].split(),
              bench.lib / "libcoinstr_fibers.a"]
    plain = bench.compile("fibers-plain", "fibers.cpp", "-lboost_context")
    static = bench.compile("fibers-static", "fibers.cpp", *fibers, *bench.static)
    shared = bench.compile("fibers-shared", "fibers.cpp", *fibers, *bench.shared)
    results = bench.interleave({
        "plain": lambda: bench.run(plain),
        "static": lambda: bench.run(static),
        "shared": lambda: bench.run(shared),
        "off": lambda: bench.run(static, options="enabled=0"),
    })
    clock = results["plain"]["clock"]
    rows = []
    for name, title in [*TRIPS.items(), ("boost_life", "Boost.Context, a fiber's life")]:
        added = {variant: results[variant][name] - results["plain"][name] for variant in results}
        ratio = added["static"] / (clock * 2)
        rows.append([title, results["plain"][name], added["static"], added["shared"], added["off"],
                     *([ratio, against(ratio, GOAL)] if name in TRIPS else ["", ""])])
    print(f"Added ns of thread CPU time for a round trip. One clock read takes {clock} ns.\n")
    table(["Work", "Untraced", "Static", "Shared", "enabled=0", "Static / two reads", "Goal"], rows)
