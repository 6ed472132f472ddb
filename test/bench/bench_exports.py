"""Each export's speed and memory as the history grows, and the time that the page takes to open."""

import functools
import json
import os
import pathlib
import shutil
import tempfile

from bench_commands import record
from harness import HERE, Bench, Figures, Skip, against, output_of, table, time_command

FORMATS = ["perfetto", "pprof", "html"]
HISTORIES = {
    "1M events of yields": ["drive", "500000"],
    "10M events of yields": ["drive", "5000000"],
    "10M events of nested tasks": ["request", "1000"] * 475,
}


def export(bench: Bench, form: str, trace: pathlib.Path) -> Figures:
    output = bench.work / f"export.{form}"
    figures = time_command(bench.coinstr, "export", "--format", form, "-o", output, trace)
    return figures | {"bytes": output.stat().st_size}


def open_page(chromium: str, page: pathlib.Path) -> Figures:
    """The time from the start of loading until the page's scripts are done and it is laid out."""
    timed = page.with_name("timed.html")
    # Not read into memory: a command's peak memory is never less than this process's.
    with open(shutil.copy(page, timed), "a") as file:
        file.write("<script>document.body.offsetHeight;"
                   "document.body.textContent = `ms ${performance.now()} `</script>")
    with tempfile.TemporaryDirectory() as profile:
        document = output_of(
            chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={profile}",
            "--dump-dom", timed.as_uri())
    return {"seconds": float(document.rpartition("<body>ms ")[2].split()[0]) / 1000}


def run(bench: Bench) -> None:
    chromium = shutil.which("chromium")
    if not chromium:
        raise Skip("apt install chromium")
    store = bench.compile("store", HERE.parent / "export/Inputs/store.cpp", *bench.static)
    exports, pages = [], []
    for title, scenes in HISTORIES.items():
        trace = record(bench, "exports", store, *scenes, options="history=1G")
        report = json.loads(output_of(bench.coinstr, "report", "--json", trace))
        results = bench.interleave(
            {form: functools.partial(export, bench, form, trace) for form in FORMATS}, rounds=3)
        for form, figures in results.items():
            each = figures["cpu_ns"] / report["history"]["events"]
            exports.append([title, form, each, against(each, 200) if form == "perfetto" else "",
                            f"{figures['peak_bytes'].median / 1e6:.0f}",
                            f"{figures['bytes'].median / 1e6:.1f}"])
        opening = functools.partial(open_page, chromium, bench.work / "export.html")
        seconds = bench.interleave({"page": opening}, rounds=3)["page"]["seconds"]
        size = results["html"]["bytes"] / 1e6
        pages.append([title, f"{size.median:.1f}", against(size, 10), seconds, against(seconds, 2)])
        for path in [trace, *bench.work.glob("export.*")]:
            path.unlink()
    table(["History", "Format", "CPU ns an event", "Goal", "Peak MB", "File MB"], exports)
    table(["Page", "MB", "Goal", "Seconds to open", "Goal"], pages)
