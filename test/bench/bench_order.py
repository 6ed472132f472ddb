"""What an order file does to the page faults of a short run of GoogleMock's own tests."""

import os
import pathlib
import re
import resource

from harness import Argument, Bench, Figures, Skip, output_of, table

SLOW = True
ROOT = pathlib.Path("/usr/src/googletest")
SOURCES = ["src/gtest-all.cc", "src/gmock-all.cc", "test/gmock-actions_test.cc",
           "test/gmock-more-actions_test.cc", "src/gmock_main.cc"]
FLAGS = ["-O0", "-g0", "-w", *(f"-I{ROOT / part / folder}" for part in ("googletest", "googlemock")
                               for folder in (".", "include"))]


def start(bench: Bench, program: pathlib.Path) -> Figures:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures = bench.run(program, "--gtest_filter=ReturnTest.*", "--gtest_brief=1")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    major = after.ru_majflt - before.ru_majflt
    return figures | {"faults": after.ru_minflt - before.ru_minflt + major, "major": major,
                      "read": (after.ru_inblock - before.ru_inblock) / 2}


def cold_then_warm(bench: Bench, program: pathlib.Path) -> Figures:
    with program.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    cold = start(bench, program)
    return start(bench, program) | {f"cold_{name}": value for name, value in cold.items()}


def pages_used(bench: Bench, program: pathlib.Path, order: pathlib.Path) -> int:
    """The 4 KiB pages that hold a function of the order file."""
    used = set(order.read_text().split())
    symbols = output_of(bench.llvm_bin / "llvm-nm", "-S", program)
    return len({page for address, size, name in re.findall(r"(\w+) (\w+) [tTW] (\S+)", symbols)
                if name in used
                for page in range(int(address, 16) >> 12,
                                  (int(address, 16) + int(size, 16) + 4095) >> 12)})


def run(bench: Bench) -> None:
    if not ROOT.is_dir():
        raise Skip("install Debian's googletest")
    source, order = bench.work / "order.cpp", bench.work / "tests.order"
    source.write_text("".join(f'#include "{name}"\n' for name in SOURCES))
    start(bench, bench.compile("order-traced", source, *FLAGS,
                               "-fsanitize-coverage=func,trace-pc-guard", *bench.static))
    output_of(bench.coinstr, "order", "-o", order, bench.trace)
    code = bench.compile("order.o", source, *FLAGS, "-ffunction-sections", "-c")
    link: list[Argument] = [bench.llvm_bin / "clang++", code, "-fuse-ld=lld"]
    plain, ordered = bench.work / "order-plain", bench.work / "order-ordered"
    output_of(*link, "-o", plain)
    output_of(*link, f"-Wl,--symbol-ordering-file={order}", "-o", ordered)
    results = bench.interleave({"Plain": lambda: cold_then_warm(bench, plain),
                                "Ordered": lambda: cold_then_warm(bench, ordered)}, rounds=31)
    table(["Link", "Pages with code that ran", "Page faults", "Cold: major faults",
           "Cold: KiB read"],
          [[name, pages_used(bench, program, order), results[name]["faults"],
            results[name]["cold_major"], results[name]["cold_read"]]
           for name, program in (("Plain", plain), ("Ordered", ordered))])
