"""Reads a trace through `coinstr`, and recomputes its totals from its history."""

import collections
import json
import subprocess


def coinstr(*arguments):
    return subprocess.run(["coinstr", *arguments], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def report(trace):
    return json.loads(coinstr("report", "--json", trace))


def events(trace):
    return [json.loads(line) for line in coinstr("events", "--json", trace).splitlines()]


def function(totals, name):
    """The one function whose name is NAME(...)."""
    [found] = [row for row in totals["functions"] if row["name"].startswith(name + "(")]
    return found


def site(totals, name, line):
    """The one co_await or co_yield at LINE of the function NAME."""
    [found] = [row for row in totals["sites"] if row["function"].startswith(name + "(")
               and row["line"] == line and row["kind"] in ("await", "yield")]
    return found


def lives(history):
    """Each coroutine's events, in order of creation."""
    by_id = {event["id"]: [] for event in history if event["event"] == "create"}
    for event in history:
        by_id[event["id"]].append(event)
    return list(by_id.values())


def without_declines(history):
    """A declined await continues its slice, as if it had been ready."""
    dropped = set()
    for life in lives(history):
        for earlier, event in zip(life, life[1:]):
            if event["event"] == "decline":
                dropped.update((id(earlier), id(event)))
    return [event for event in history if id(event) not in dropped]


def slices(history):
    """Yields (first event, run time) of each ended slice, less the slices nested in it."""
    stacks = collections.defaultdict(list)
    for event in without_declines(history):
        stack = stacks[event["tid"]]
        if event["event"] in ("create", "resume"):
            stack.append({"start": event, "nested": 0})
        elif event["event"] in ("suspend", "finish"):
            ended = stack.pop()
            assert ended["start"]["id"] == event["id"], f"slices overlap at {event}"
            length = event["time_ns"] - ended["start"]["time_ns"]
            if stack:
                stack[-1]["nested"] += length
            yield ended["start"], length - ended["nested"]


def replay(history):
    """Returns counts, and lists of intervals, keyed by (what they belong to, field)."""
    counts = collections.Counter()
    intervals = collections.defaultdict(list)
    for life in lives(history):
        name = life[0]["function"]
        kinds = [event["event"] for event in life]
        counts[name, "created"] += 1
        counts[name, "finished"] += "finish" in kinds
        counts[name, "cancelled"] += "destroy" in kinds and "finish" not in kinds
        counts[name, "live"] += "destroy" not in kinds
        counts[(name, life[-1]["line"]), "waiting"] += kinds[-1] == "suspend"
        for earlier, event in zip(life, life[1:]):
            place = (name, event["line"])
            counts[place, "declined"] += event["event"] == "decline"
            if event["event"] == "resume":
                counts[place, "resumes"] += 1
                counts[place, "hops"] += event["tid"] != earlier["tid"]
                intervals[place, "suspended_ns"].append(event["time_ns"] - earlier["time_ns"])
    for start, length in slices(history):
        for owner in start["function"], start["tid"]:
            counts[owner, "slices"] += 1
            intervals[owner, "run_ns"].append(length)
    return counts, intervals


def reported(totals):
    """Returns the report's counts, and lists of its TIMES, keyed as by replay()."""
    counts = collections.Counter()
    times = collections.defaultdict(list)

    def add(owner, row, count_fields, time_field):
        for field in count_fields:
            counts[owner, field] += row[field]
        times[owner, time_field].append(row[time_field])

    for row in totals["functions"]:
        add(row["name"], row, ("created", "finished", "cancelled", "live", "slices"), "run_ns")
    for row in totals["threads"]:
        add(row["tid"], row, ("slices",), "run_ns")
    for row in totals["sites"]:
        if row["kind"] != "final":
            add((row["function"], row["line"]), row, ("resumes", "declined", "hops", "waiting"),
                "suspended_ns")
    return counts, times


def check_percentiles(key, times, lengths):
    """Either neighbour of a rank will do: there is more than one way to round it."""
    ordered = sorted(lengths)
    for field, percent in ("p50", 50), ("p99", 99):
        rank = len(ordered) * percent // 100
        low, high = ordered[max(rank - 1, 0)], ordered[rank]
        assert low * 0.93 - 4 <= times[field] <= high * 1.07 + 4, (key, field, times, low, high)


def check_totals(totals, history):
    """Asserts that a report equals a replay of its complete history."""
    assert totals["history"]["overwritten"] == totals["history"]["lost"] == 0, totals["history"]
    assert totals["history"]["events"] == len(history), (totals["history"], len(history))
    counts, intervals = replay(history)
    got_counts, got_times = reported(totals)
    wrong = {key: (counts[key], got_counts[key]) for key in counts.keys() | got_counts.keys()
             if counts[key] != got_counts[key]}
    assert not wrong, f"(replayed, reported): {wrong}"
    for field in "created", "finished", "cancelled", "live":
        assert totals["coroutines"][field] == sum(row[field] for row in totals["functions"]), field
    # Event times are rounded one by one, a total only once.
    rounding = 2 + len(history)
    for key, rows in got_times.items():
        lengths = intervals[key] or [0]
        slack = rounding if key[1] == "run_ns" else 2 + len(lengths)
        for field, combine in ("total", sum), ("max", max):
            got, want = combine(row[field] for row in rows), combine(lengths)
            assert abs(got - want) <= slack, f"{key} {field}: replayed {want}, reported {got}"
        if len(rows) == 1:
            check_percentiles(key, rows[0], lengths)
