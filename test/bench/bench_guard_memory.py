"""The trace's size and the commands' time, with 500,000 guards and 1,000 coroutine functions."""

import json

from harness import Bench, Failure, output_of, table, time_command

SLOW = True
FUNCTIONS, GUARDS_EACH, COROUTINES = 5000, 100, 1000


def source() -> str:
    """Each coroutine runs every case of as many functions as the command line says."""
    cases = " ".join(f"case {i}: break;" for i in range(GUARDS_EACH - 2))
    return "\n".join([
        '#include "measure.h"\n#include "task.h"\n#include <cstdlib>',
        *(f"void f{i}(int n) {{ switch (n) {{ {cases} }} }}" for i in range(FUNCTIONS)),
        "void (*all[])(int) = {" + ",".join(f"f{i}" for i in range(FUNCTIONS)) + "};",
        "int reach;",
        "void sweep(int first) { for (int i = 0; i < reach; ++i)"
        f" for (int n = 0; n < {GUARDS_EACH - 1}; ++n) all[(first + i) % {FUNCTIONS}](n); }}",
        *(f"Detached c{i}() {{ sweep({i * FUNCTIONS // COROUTINES}); co_return; }}"
          for i in range(COROUTINES)),
        "void run_all() {", *(f"c{i}();" for i in range(COROUTINES)), "}",
        "int main(int, char **argv) { reach = std::atoi(argv[1]);",
        "  for (int i = 0; i < 3; ++i) run_all();",
        '  print_figure("call_ns", cpu_ns_each('
        f"1 + {COROUTINES * (GUARDS_EACH - 1)}L * reach, run_all)); }}"])


def run(bench: Bench) -> None:
    path = bench.work / "guard_memory.cpp"
    path.write_text(source())
    program = bench.compile("guard-memory", path, "-O0", "-fsanitize-coverage=trace-pc-guard",
                            *bench.static)
    rows = []
    for reach in 0, 1, 5, 20:
        figures = bench.run(program, str(reach), options="history=0")
        coverage = json.loads(output_of(bench.coinstr, "coverage", "--json", bench.trace))
        if coverage["losses"]["guard_hits"]:
            raise Failure("hits were lost")
        guards = coverage["guards"]
        seconds = [time_command(bench.coinstr, command, bench.trace)["cpu_ns"] / 1e9
                   for command in ("coverage", "order")]
        rows.append([f"{len({guard['guard'] for guard in guards}):,}",
                     f"{sum(guard['hits'] > 0 for guard in guards):,}",
                     f"{bench.trace.stat().st_size / 1e6:.0f}",
                     f"{figures['call_ns']:.0f}" if reach else "",
                     *(f"{figure:.2f}" for figure in seconds)])
    table(["Guards", "Pairs hit", "Trace, MB", "ns a call of two hits", "coverage, s", "order, s"],
          rows)
