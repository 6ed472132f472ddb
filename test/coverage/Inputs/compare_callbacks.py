"""Compares the count of every guard in a trace with what callbacks.cpp printed in the same run."""

import collections
import json
import sys

from traces import coinstr

coverage = json.loads(coinstr("coverage", "--json", sys.argv[1]))
ours = collections.Counter()
for guard in coverage["guards"]:
    ours[guard["guard"]] += guard["hits"]
theirs = [int(line) for line in sys.stdin]
assert sum(theirs) > 0
assert not any(coverage["losses"].values()), coverage["losses"]
# The linker lays both tables out in the same order.
assert [ours[guard] for guard in sorted(ours)] == theirs, (ours, theirs)
