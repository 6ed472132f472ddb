"""Compiling the Boost.Beast server with the plugin."""

from harness import Argument, Bench, Figures, against, output_of, table, time_command

SLOW = True


def compile_once(bench: Bench, *flags: Argument) -> Figures:
    target = bench.work / "http_server.o"
    usage = time_command(*bench.compiler("http_server.cpp"), *flags, "-c", "-o", target)
    # This format counts only machine code as text.
    sizes = output_of("size", "--format=gnu", target).splitlines()[1].split()
    return {"seconds": usage["cpu_ns"] / 1e9, "code": int(sizes[0]), "loaded": int(sizes[3])}


def run(bench: Bench) -> None:
    results = bench.interleave({"plain": lambda: compile_once(bench),
                                "traced": lambda: compile_once(bench, *bench.plugin)}, rounds=5)
    rows = []
    for title, figure, goal in (("CPU seconds", "seconds", 3), ("Bytes of code", "code", 10),
                                ("Bytes of code and data", "loaded", 10)):
        before, after = results["plain"][figure], results["traced"][figure]
        more = (after / before - 1) * 100
        rows.append([title, before, after, f"{more:.1f}", against(more, goal)])
    table(["", "Without", "With the plugin", "More, %", "Goal"], rows)
