"""A Boost.Beast HTTP server on loopback, beside Tracy's zones on the same server."""

import tracy
from harness import Argument, Bench, Sample, Skip, against, table

ROUNDS = 200


def run(bench: Bench) -> None:
    servers = {"Untraced": bench.compile("server-plain", "http_server.cpp"),
               "coinstr": bench.compile("server-traced", "http_server.cpp", *bench.static)}
    runner: list[Argument] = []
    try:
        probes = bench.compile("tracy-probes.o", "tracy_probes.c", "-c", *tracy.compile_flags())
        runner = tracy.runner()
        servers["Tracy"] = bench.compile("server-tracy", "http_server.cpp", *bench.plugin, probes,
                                         *tracy.link_flags())
    except Skip as reason:
        print(f"Skipped {reason}\n")
    load = bench.compile("http-load", "http_load.cpp")
    # Where a process's pages happen to lie is worth a percent, so the servers start several times.
    cpu = {name: Sample() for name in servers}
    for _ in range(bench.rounds or 9):
        figures = bench.run(*runner, load, str(ROUNDS), *servers.values())
        plain = Sample(figures[f"0.{i}"] for i in range(ROUNDS))
        for index, name in enumerate(servers):
            added = Sample(figures[f"{index}.{i}"] for i in range(ROUNDS)) - plain
            cpu[name].values.append(plain.median + added.median)
    percent = {name: (cpu[name] / cpu["Untraced"] - 1) * 100 for name in servers}
    table(["Server's thread", "CPU ns a request", "Added, %", "Goal"],
          [[name, cpu[name], percent[name], against(percent[name], 4) if name == "coinstr" else ""]
           for name in servers])
    if "Tracy" in servers:
        ratio = percent["coinstr"] / percent["Tracy"]
        table(["coinstr / Tracy", "Goal"], [[ratio, against(ratio, 0.5)]])
