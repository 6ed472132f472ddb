"""A Boost.Beast HTTP server under wrk, on loopback."""

import os
import pathlib
import shutil
import subprocess

from harness import Bench, Figures, Skip, against, output_of, parse_figures, table

WRK_SCRIPT = """
done = function(summary, latency)
  io.write(string.format("rate %f\\np99 %f\\nrequests %d\\n",
    summary.requests / summary.duration * 1e6, latency:percentile(99), summary.requests))
end
"""


def load(bench: Bench, program: pathlib.Path) -> Figures:
    """The server and wrk each get a core."""
    script = bench.work / "figures.lua"
    script.write_text(WRK_SCRIPT)
    cores = sorted(os.sched_getaffinity(0))
    with subprocess.Popen(["taskset", "-c", str(cores[0]), program], env=bench.environment(),
                          stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/"
            figures = parse_figures(output_of("taskset", "-c", str(cores[-1]), "wrk", "-t1", "-c32",
                                              "-d2s", "-s", script, url))
            cpu_ns = int(pathlib.Path(f"/proc/{server.pid}/schedstat").read_text().split()[0])
        finally:
            server.kill()
    return figures | {"cpu_ns": cpu_ns / figures["requests"]}


def run(bench: Bench) -> None:
    if not shutil.which("wrk"):
        raise Skip("install Debian's wrk")
    plain = bench.compile("server-plain", "http_server.cpp")
    traced = bench.compile("server-traced", "http_server.cpp", *bench.static)
    results = bench.interleave({"plain": lambda: load(bench, plain),
                                "traced": lambda: load(bench, traced)}, rounds=15)
    rows = []
    for title, figure, sign, goal in (("Requests a second", "rate", -1, 2),
                                      ("p99 latency, µs", "p99", 1, 5),
                                      ("Server CPU ns a request", "cpu_ns", 1, None)):
        before, after = results["plain"][figure], results["traced"][figure]
        worse = (after / before - 1) * (100 * sign)
        rows.append([title, before, after, f"{worse:.1f}", against(worse, goal) if goal else ""])
    table(["", "Untraced", "Traced", "Worse by, %", "Goal"], rows)
