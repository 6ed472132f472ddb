"""Builds programs with Tracy, and runs them where it can do no harm."""

import os
import pathlib
import sys

from harness import HERE, Argument, Failure, Skip, output_of


def compile_flags() -> list[Argument]:
    if "TRACY_PREFIX" not in os.environ:
        raise Skip("Tracy: run `micromamba create -p DIR -c conda-forge "
                   "tracy-profiler-client=0.13.1`, then set TRACY_PREFIX=DIR")
    return ["-DTRACY_ENABLE", "-DTRACY_IMPORTS", "-isystem",
            pathlib.Path(os.environ["TRACY_PREFIX"], "include", "tracy")]


def link_flags() -> list[Argument]:
    lib = pathlib.Path(os.environ["TRACY_PREFIX"], "lib")
    return [lib / "libTracyClient.so", f"-Wl,-rpath,{lib}", "-Wl,--allow-shlib-undefined"]


def runner() -> list[Argument]:
    """The start of a command that runs a program in a network namespace of its own."""
    isolate = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() else [])
    try:
        output_of(*isolate, "true")
    except Failure as error:
        raise Skip(f"Tracy: it broadcasts, so it needs a network namespace: {error}") from error
    return [*isolate, sys.executable, HERE / "drain_tracy.py"]
