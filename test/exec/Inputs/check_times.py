"""Holds the trace of times.cpp against the bounds that it printed."""

import sys

import traces

totals = traces.report(sys.argv[1])
[wait] = [site for site in totals["sites"] if site["resumes"]]
reported = {"waiter": wait["suspended_ns"]["total"],
            "parent": traces.function(totals, "parent")["run_ns"]["total"],
            "child": traces.function(totals, "child")["run_ns"]["total"]}
bounds = {name: (int(least), int(most)) for name, least, most in map(str.split, sys.stdin)}
for name, total in reported.items():
    least, most = bounds[name]
    assert least * 0.99 <= total <= most * 1.01, f"{name}: {total} is not in {least}..{most}"
