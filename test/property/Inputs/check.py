"""Random programs must print the same with and without the plugin, and their trace must equal
the events that they noted themselves. A failure leaves its source in the work folder."""

import argparse
import os
import pathlib
import re
import shlex
import subprocess

import compare_ledger
import generate


def build_and_run(command, source, trace):
    program = source.with_suffix("")
    subprocess.run([*command[:1], source, *command[1:], "-I", pathlib.Path(__file__).parent,
                    "-o", program], check=True)
    return subprocess.run([program], check=True, text=True, stdout=subprocess.PIPE,
                          env={**os.environ, "COINSTR_OPTIONS": f"output={trace}"}).stdout


def without_tids(output):
    return re.sub(r"^(ledger \S+ \S+ \S+) \d+", r"\1", output, flags=re.MULTILINE)


def check_batch(options, seeds):
    source = options.work.resolve() / "programs.cpp"
    trace = options.work / "programs.trace"
    source.write_text(generate.translation_unit(seeds))
    trace.unlink(missing_ok=True)
    plain = build_and_run(options.compile, source, trace)
    traced = build_and_run(options.compile + options.instrument, source, trace)
    assert without_tids(plain) == without_tids(traced), "the plugin changed the output"
    return compare_ledger.compare(traced, trace)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compile", type=shlex.split, required=True, help="compiler and flags")
    parser.add_argument("--instrument", type=shlex.split, required=True,
                        help="what adds the plugin and the runtime")
    parser.add_argument("--work", type=pathlib.Path, required=True)
    parser.add_argument("--seed", type=int, default=1, help="the first program's")
    parser.add_argument("--programs", type=int, default=10)
    parser.add_argument("--batch", type=int, default=25, help="programs in one source file")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    end = options.seed + options.programs
    for first in range(options.seed, end, options.batch):
        seeds = range(first, min(first + options.batch, end))
        print(f"seeds {first} to {seeds[-1]}: {check_batch(options, seeds)} events agree",
              flush=True)


if __name__ == "__main__":
    main()
