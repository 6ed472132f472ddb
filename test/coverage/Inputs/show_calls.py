"""Prints `FUNCTION FILE:LINE under COROUTINE: HITS` for functions called count_*, from `guards`."""

import collections
import json
import os
import sys

from traces import coinstr

hits = collections.Counter()
for guard in json.loads(coinstr("coverage", "--json", *sys.argv[1:]))["guards"]:
    if guard["function"].startswith("count_"):
        place = f"{os.path.basename(guard['file'])}:{guard['line']}"
        coroutine = (guard["coroutine"] or "none").split("(")[0]
        hits[guard["function"].split("(")[0], coroutine, place] += guard["hits"]
print("begin")
for (function, coroutine, place), count in sorted(hits.items()):
    print(f"{function} {place} under {coroutine}: {count}")
print("end")
