"""Runs the benchmarks: each bench_NAME.py beside this file has a function run(bench).

Its docstring is its title. If it takes minutes, it sets SLOW = True and runs only when named.
"""

import argparse
import importlib
import pathlib
import sys

import harness


def main() -> int:
    here = pathlib.Path(__file__).parent
    modules = {path.stem.removeprefix("bench_"): importlib.import_module(path.stem)
               for path in sorted(here.glob("bench_*.py"))}
    titles = {name: (module.__doc__ or "").splitlines()[0] for name, module in modules.items()}
    usual = [name for name, module in modules.items() if not getattr(module, "SLOW", False)]
    parser = argparse.ArgumentParser(
        description="Runs coinstr's benchmarks.",
        epilog="benchmarks:\n" + "\n".join(f"  {name:10} {titles[name]}" for name in modules),
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=pathlib.Path, help="a finished CMake build")
    parser.add_argument("names", nargs="*", metavar="benchmark",
                        help=f"default: {' '.join(usual)}")
    parser.add_argument("--rounds", type=int, help="instead of each benchmark's own number")
    options = parser.parse_intermixed_args()
    for name in set(options.names) - set(modules):
        parser.error(f"no benchmark '{name}'; choose from {', '.join(modules)}")

    bench = harness.Bench(options.build, options.rounds)
    print("Medians of interleaved rounds, ± half the range of the middle half of the rounds.")
    failures = 0
    for name in options.names or usual:
        print(f"\n## {name}: {titles[name]}\n", flush=True)
        try:
            modules[name].run(bench)
        except harness.Skip as reason:
            print(f"Skipped: {reason}")
        except harness.Failure as error:
            print(f"Failed: {error}")
            failures += 1
    if not options.names:
        print("\nSlow, and run only by name:", *(name for name in modules if name not in usual))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
