"""Checks or formats the given files, or else every file of the checkout."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
C_SUFFIXES = {".c", ".cpp", ".h", ".hpp"}
PYTHON = "/usr/bin/python3"

Command = list[str]

# A folder may include itself, abi/ and the folders before it.
LAYERS = {"runtime": ["base", "store", "core", "checks", "process", "frontends"]}


def checkout_files() -> list[Path]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, text=True).split("\0")
    return [Path(name) for name in names if Path(name).is_file()]


def is_shell_script(path: Path) -> bool:
    shebangs = (b"#!/bin/sh", b"#!/bin/bash", b"#!/usr/bin/env bash")
    return path.suffix in {".sh", ".bash"} or path.read_bytes().startswith(shebangs)


def is_test(path: Path) -> bool:
    return path.is_relative_to("test") and not path.is_relative_to("test/bench")


def standalone_flags(path: Path) -> Command:
    """Flags for a program that CMake does not build: a test or an example."""
    language = ["-std=gnu11", "-D_GNU_SOURCE="] if path.suffix == ".c" else ["-std=c++20"]
    libraries = ["pkg-config", "--cflags-only-I", "Qt6Core", "lua5.4"]
    system = subprocess.check_output(libraries, text=True).replace("-I", "-isystem").split()
    return [*language, "-Wall", "-Wextra", "-fPIC", "-I.", "-Iabi", "-Iruntime", "-Iplugin",
            "-Itest/support",
            "-isystem/usr/lib/llvm-19/include",
            "-isystem/usr/include/qcoro6", "-isystem/usr/include/qcoro6/qcoro", *system]


def tidy_commands(files: list[Path], build: Path) -> list[Command]:
    database = json.loads((build / "compile_commands.json").read_text())
    built = {Path(entry["file"]) for entry in database}
    commands = []
    for path in files:
        tidy = ["clang-tidy-19", "--quiet", "--extra-arg=-fno-caret-diagnostics", str(path)]
        if ROOT / path in built:
            commands.append([*tidy, "-p", str(build)])
        elif path.suffix in {".c", ".cpp"}:
            commands.append([*tidy, "--", *standalone_flags(path)])
    return commands


def over(command: Command, files: list[Path]) -> list[Command]:
    return [[*command, *map(str, files)]] if files else []


def lint_commands(files: list[Path], build: Path) -> list[Command]:
    sources = [path for path in files if path.suffix in C_SUFFIXES]
    python = [path for path in files if path.suffix == ".py"]
    typed = [path for path in python if not is_test(path)]
    return [
        *over(["clang-format-19", "--dry-run", "--Werror"], sources),
        *over([PYTHON, "-m", "flake8", "--max-line-length=100"], python),
        *over([PYTHON, "-m", "mypy", "--strict", f"--cache-dir={build}/mypy"], typed),
        *over(["shellcheck"], [path for path in files if is_shell_script(path)]),
        *tidy_commands(sources, build),
    ]


def layering_faults(path: Path) -> list[str]:
    """Includes that lead to a higher layer, or out of abi/."""
    top, layer = (*path.parts, "")[:2]
    if top not in ("abi", *LAYERS) or path.suffix not in C_SUFFIXES:
        return []
    layers = LAYERS.get(top, [])
    if layers and layer not in layers:
        return [f"{path}: it belongs in one of {', '.join(layers)}"]
    allowed = ["abi", *(layers[:layers.index(layer) + 1] if layers else [])]
    return [f"{path}:{number}: may include only from {', '.join(allowed)}"
            for number, line in enumerate(path.read_text().splitlines(), 1)
            if (include := re.match(r'\s*#\s*include\s*"(.*)"', line))
            and os.path.normpath(include[1]).split("/")[0] not in allowed]


def succeeds(command: Command) -> bool:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", action="store_true", help="rewrite C and C++ files")
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    args = parser.parse_args()
    files = [Path(os.path.relpath(path.resolve(), ROOT)) for path in args.files]
    os.chdir(ROOT)
    for path in files:
        if not path.is_file():
            parser.error(f"{path} is not a file")
    files = files or checkout_files()

    if args.format:
        commands = over(["clang-format-19", "-i"], [p for p in files if p.suffix in C_SUFFIXES])
    else:
        commands = lint_commands(files, args.build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(succeeds, commands)).count(False)
    if failures:
        print(f"{failures} of {len(commands)} checks failed")
    faults = [] if args.format else [fault for path in files for fault in layering_faults(path)]
    for fault in faults:
        print(fault)
    return 1 if failures or faults else 0


if __name__ == "__main__":
    sys.exit(main())
