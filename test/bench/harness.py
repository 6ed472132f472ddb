"""What the benchmarks share: building, running in interleaved rounds, and printing tables."""

from __future__ import annotations

import collections
import hashlib
import json
import os
import pathlib
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from typing import Callable, Iterable, Mapping, Sequence

HERE = pathlib.Path(__file__).resolve().parent
SUPPORT = HERE.parent / "support"

Argument = str | pathlib.Path
Figures = dict[str, float]


class Skip(Exception):
    """Something is not installed; the message says how to get it."""


class Failure(Exception):
    """A program did not build or run."""


class Sample:
    """One figure from each round. Arithmetic pairs the rounds, which cancels slow drift."""

    def __init__(self, values: Iterable[float] = ()) -> None:
        self.values = list(values)

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def spread(self) -> float:
        if len(self.values) < 2:
            return 0
        low, _, high = statistics.quantiles(self.values, method="inclusive")
        return (high - low) / 2

    def paired(self, other: Sample | float) -> Iterable[tuple[float, float]]:
        others = other.values if isinstance(other, Sample) else [other] * len(self.values)
        return zip(self.values, others)

    def __sub__(self, other: Sample | float) -> Sample:
        return Sample(a - b for a, b in self.paired(other))

    def __mul__(self, other: Sample | float) -> Sample:
        return Sample(a * b for a, b in self.paired(other))

    def __truediv__(self, other: Sample | float) -> Sample:
        return Sample(a / b for a, b in self.paired(other))

    def __format__(self, spec: str) -> str:
        spec = spec or (".0f" if abs(self.median) >= 100 else
                        ".1f" if abs(self.median) >= 2 else ".2f")
        return f"{self.median:{spec}}" + (f" ±{self.spread:{spec}}" if self.values[1:] else "")


Results = Mapping[str, Mapping[str, Sample]]


def output_of(*command: Argument) -> str:
    result = subprocess.run(command, text=True, capture_output=True)
    if result.returncode:
        raise Failure(f"{shlex.join(map(str, command))}\n{result.stderr}")
    return result.stdout


def parse_figures(output: str) -> Figures:
    return {name: float(value) for name, value in re.findall(r"^(\S+) (\S+)$", output, re.M)}


class Bench:
    """An installed copy of one build, and a folder to work in."""

    def __init__(self, build: pathlib.Path, rounds: int | None) -> None:
        self.rounds = rounds
        self.work = build.resolve() / "bench"
        self.prefix = self.work / "prefix"
        output_of("cmake", "--install", build, "--prefix", self.prefix)
        self.llvm_bin = pathlib.Path(json.loads((build / "site.json").read_text())["llvm_bin"])
        self.coinstr = self.prefix / "bin" / "coinstr"
        self.trace = self.work / "bench.trace"
        self.lib = self.prefix / "lib"
        self.plugin: list[Argument] = [f"-fpass-plugin={self.lib / 'libcoinstr.so'}"]
        self.static = [*self.plugin, self.lib / "libcoinstr_rt.a"]
        self.shared = [*self.plugin, self.lib / "libcoinstr_rt2.so", f"-Wl,-rpath,{self.lib}"]

    def compiler(self, source: Argument) -> list[Argument]:
        """The start of a command that compiles SOURCE, which is relative to this folder."""
        path = HERE / source
        driver = ["clang", "-std=gnu11"] if path.suffix == ".c" else ["clang++", "-std=c++20"]
        return [self.llvm_bin / driver[0], driver[1], "-O2", "-g", "-pthread", "-I", HERE,
                "-I", SUPPORT, "-I", self.prefix / "include", path]

    def compile(self, name: str, source: Argument, *flags: Argument) -> pathlib.Path:
        """Builds the program NAME, unless its command and inputs are as they were last time."""
        program = self.work / name
        command = [*self.compiler(source), *flags, "-o", program]
        inputs = [pathlib.Path(str(word).removeprefix("-fpass-plugin=")) for word in command[1:-1]]
        digest = hashlib.sha256(repr(command).encode())
        for path in inputs + sorted([*HERE.glob("*.h"), *SUPPORT.glob("*.h")]):
            if path.is_file():
                digest.update(path.read_bytes())
        stamp = self.work / f"{name}.inputs"
        if not (program.exists() and stamp.exists() and stamp.read_bytes() == digest.digest()):
            output_of(*command)
            stamp.write_bytes(digest.digest())
        return program

    def environment(self, options: str = "") -> dict[str, str]:
        """Has a program write a fresh self.trace, with these COINSTR_OPTIONS."""
        self.trace.unlink(missing_ok=True)
        return {**os.environ, "COINSTR_OPTIONS": f"output='{self.trace}' {options}"}

    def run(self, *command: Argument, options: str = "",
            env: Mapping[str, str] | None = None) -> Figures:
        """Returns a program's lines of `NAME NUMBER`, and what time_command() does."""
        with tempfile.TemporaryFile("w+") as output:
            usage = time_command(*command, stdout=output.fileno(),
                                 env={**self.environment(options), **(env or {})})
            output.seek(0)
            return usage | parse_figures(output.read())

    def interleave(self, variants: Mapping[str, Callable[[], Figures]], rounds: int = 9) -> Results:
        """Runs every variant once a round, in rotating order. Gives results[variant][figure]."""
        names = list(variants)
        results: Results = {name: collections.defaultdict(Sample) for name in names}
        for _ in range(self.rounds or rounds):
            for name in names:
                for figure, value in variants[name]().items():
                    results[name][figure].values.append(value)
            names.append(names.pop(0))
        return {name: dict(figures) for name, figures in results.items()}


def time_command(*command: Argument, stdout: int = subprocess.DEVNULL,
                 env: Mapping[str, str] | None = None, statuses: Sequence[int] = (0,)) -> Figures:
    """Runs a command, and returns its wall_ns, cpu_ns and peak_bytes."""
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter_ns()
        process = subprocess.Popen(command, stdout=stdout, stderr=errors, env=env)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter_ns() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            errors.seek(0)
            raise Failure(f"{shlex.join(map(str, command))}: status {process.returncode}\n"
                          f"{errors.read()}")
    return {"wall_ns": wall, "cpu_ns": (usage.ru_utime + usage.ru_stime) * 1e9,
            "peak_bytes": usage.ru_maxrss * 1024}


def against(sample: Sample, goal: float) -> str:
    """A table cell for a figure that should be at most GOAL."""
    return f"{goal:g}: {'met' if sample.median <= goal else 'missed'}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    cells = [list(header), *([format(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)
