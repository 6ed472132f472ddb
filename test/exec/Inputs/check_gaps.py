"""Holds the trace of shared-readings.cpp against the delays that it printed."""

import sys

import traces

SCENARIO = ("create suspend resume create suspend suspend resume suspend decline finish "
            "resume destroy suspend resume finish destroy").split()

delays = [line.split() for line in sys.stdin]
history = traces.events(sys.argv[1])
assert delays and [event["event"] for event in history] == SCENARIO * len(delays)
missed = []
for index, (place, first, last, least) in enumerate(delays):
    times = [event["time_ns"] for event in history[index * len(SCENARIO):][:len(SCENARIO)]]
    if times[int(last)] - times[int(first)] < int(least) * 0.99:
        missed.append(f"{place}: gaps {[b - a for a, b in zip(times, times[1:])]}")
assert not missed, "\n".join(missed)
traces.check_totals(traces.report(sys.argv[1]), history)
