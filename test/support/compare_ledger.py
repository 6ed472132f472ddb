"""compare_ledger.py TRACE < OUTPUT: the trace must hold just the events that ledger.h printed."""

import collections
import sys

import traces

Entry = collections.namedtuple("Entry", "coroutine event line tid function")


def read_ledger(output):
    rows = [line.split(" ", 5)[1:] for line in output.splitlines() if line.startswith("ledger ")]
    return [Entry(int(number), event, int(line), int(tid), function)
            for number, event, line, tid, function in rows]


def check_entry(entry, event, ids):
    same = (event["id"] == ids[entry.coroutine - 1] and event["event"] == entry.event
            and event["tid"] == entry.tid and entry.line in (0, event["line"])
            and entry.function in event["function"])
    assert same, f"the program noted {entry}, the trace has {event}"


def compare(output, trace):
    ledger = read_ledger(output)
    history = traces.events(trace)
    assert ledger, "the program printed no ledger"
    lives = traces.lives(history)
    ids = [life[0]["id"] for life in lives]

    # A frame's destruction spans those of the frames that it owns, so it has no one place in the
    # order of all events: only in its own life.
    entries = [entry for entry in ledger if entry.event != "destroy"]
    for entry, event in zip(entries, (e for e in history if e["event"] != "destroy")):
        check_entry(entry, event, ids)
    for entry in ledger:
        if entry.event == "destroy":
            check_entry(entry, lives[entry.coroutine - 1][-1], ids)
    assert len(ledger) == len(history), f"{len(ledger)} events noted, {len(history)} traced"

    times = [event["time_ns"] for event in history]
    assert times == sorted(times), "the history is not in time order"
    traces.check_totals(traces.report(trace), history)
    return len(ledger)


if __name__ == "__main__":
    print(compare(sys.stdin.read(), sys.argv[1]), "events agree")
