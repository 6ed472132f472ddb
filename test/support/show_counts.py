"""show_counts.py TRACE: the report's counts, a row a line in source order, for FileCheck."""

import os
import sys

import traces

KINDS = ["initial", "await", "yield", "switch", "final"]


def fields(row, *names):
    return " ".join(f"{name}={row[name]}" for name in names)


def place(row):
    return f"{os.path.basename(row['file'] or '?')}:{row['line'] or 0}"


def main(trace):
    totals = traces.report(trace)
    lifetimes = ("created", "finished", "cancelled", "live")
    print("coroutines", fields(totals["coroutines"], *lifetimes))
    for row in sorted(totals["functions"], key=lambda r: (r["file"] or "", r["line"], r["name"])):
        print("function", row["name"], place(row), fields(row, *lifetimes, "slices"))
        sites = [site for site in totals["sites"] if site["function"] == row["name"]]
        for site in sorted(sites, key=lambda s: (s["kind"] == "final", s["line"], s["column"],
                                                 KINDS.index(s["kind"]))):
            if site["resumes"] or site["declined"] or site["waiting"]:
                print(" ", site["kind"], f"{place(site)}:{site['column'] or 0}",
                      fields(site, "resumes", "declined", "hops", "waiting", "awaiter"))
    for row in sorted(totals["threads"], key=lambda r: (r["name"], r["tid"])):
        print("thread", row["name"], fields(row, "slices"))
    print("history", fields(totals["history"], "events", "overwritten", "lost"))


if __name__ == "__main__":
    main(sys.argv[1])
