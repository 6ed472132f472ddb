"""Checks that a Perfetto trace is well formed, and prints what it holds as lines of counts.

It decodes the wire format itself, with the numbers of Perfetto's own schema, and like Perfetto it
sorts events by time and keeps the order of equal ones.
"""

import collections
import sys

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


def varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields(data):
    found, at = collections.defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        if tag & 7 == 0:
            value, at = varint(data, at)
        else:
            size, at = {1: (8, at), 2: varint(data, at)}[tag & 7]
            value, at = data[at:at + size], at + size
            assert len(value) == size
        found[tag >> 3].append(value)
    return found


def read_track(descriptor):
    if descriptor[4]:
        thread = fields(descriptor[4][0])
        return thread[5][0].decode()
    if descriptor[3]:
        process = fields(descriptor[3][0])
        pids.append(process[1][0])
        return process[6][0].decode()
    assert descriptor[5][0] in tracks
    return descriptor[2][0].decode()


def read_event(event, interned):
    arguments = {}
    for annotation in map(fields, event[4]):
        value = interned[29, annotation[17][0]] if annotation[17] else (
            annotation[6][0].decode() if annotation[6] else annotation[3][0])
        arguments[interned[3, annotation[1][0]]] = value
    return {
        "type": event[9][0], "track": event[11][0], "arguments": arguments,
        "name": interned[2, event[10][0]] if event[10] else b"".join(event[23]).decode(),
        "category": event[3] and interned[1, event[3][0]], "value": event[30],
        "flows": event[47], "ends_flows": event[48],
    }


tracks, pids, events, sequences = {}, [], [], {}
with open(sys.argv[1], "rb") as file:
    for packet in map(fields, fields(file.read())[1]):
        if packet[13] == [1]:
            assert packet[10][0] not in sequences
            sequences[packet[10][0]] = {}
        interned = sequences[packet[10][0]]
        for data in map(fields, packet[12]):
            for table, entries in data.items():
                for entry in map(fields, entries):
                    interned[table, entry[1][0]] = entry[2][0].decode()
        for descriptor in map(fields, packet[60]):
            assert descriptor[1][0] not in tracks
            tracks[descriptor[1][0]] = read_track(descriptor)
        for event in map(fields, packet[11]):
            events.append({"time": packet[8][0], **read_event(event, interned)})

assert len(set(pids)) == len(pids)
events.sort(key=lambda event: event["time"])
counts, stacks, flows, counters = collections.Counter(), collections.defaultdict(list), {}, {}
for event in events:
    track, stack = tracks[event["track"]], stacks[event["track"]]
    if event["type"] == BEGIN:
        assert event["name"]
        stack.append(event)
        for flow in event["ends_flows"]:
            source = flows.pop(flow)
            assert source["arguments"]["id"] == event["arguments"]["id"]
            counts[f"flow {tracks[source['track']]} -> {track}"] += 1
            counts["flows"] += 1
    elif event["type"] == END:
        path = " > ".join(begin["name"] for begin in stack)
        begin = stack.pop()
        flows.update(dict.fromkeys(event["flows"], begin))
        arguments = begin["arguments"] | event["arguments"]
        notes = "".join(f" [{arguments[key]}]" for key in ("label", "end") if key in arguments)
        counts[f"{begin['category']} {track}: {path}{notes}"] += 1
        counts[f"{begin['category']}s"] += 1
        if begin["category"] == "slice" and not stack:
            counts["run_ns"] += event["time"] - begin["time"]
    elif event["type"] == INSTANT:
        counts[f"{event['category']} {event['name']}"] += 1
    else:
        assert event["type"] == COUNTER
        counters.setdefault(event["track"], []).extend(event["value"])

assert not any(stacks.values())
for track, values in counters.items():
    counts[f"counter {tracks[track]}: most {max(values)}, last {values[-1]}"] += 1
counts["processes"] = len(pids)
if events:
    counts["first_ns"], counts["last_ns"] = events[0]["time"], events[-1]["time"]
for line in sorted(counts):
    print(line, "=", counts[line])
