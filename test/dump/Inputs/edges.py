"""edges.py PROGRAM SCENE: runs it with no history until it dies, and prints who awaits whom.

A line has a coroutine's function and the source text at its file and line, so that a wrong line
shows. Those that it awaits are indented below it, after "? " if the edge is a guess.
"""

import json
import linecache
import os
import pathlib
import re
import subprocess
import sys

from traces import coinstr


def describe(coroutine):
    name = coroutine["function"].replace("(anonymous namespace)::", "")
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)", "", name)) != name:
        name = shorter
    name = name.split()[0]
    if coroutine["state"] != "suspended":
        return f"{name} {coroutine['state']}"
    if coroutine["kind"] == "initial":
        return f"{name} not started"
    if coroutine["file"].startswith("/usr/"):
        return name
    text = linecache.getline(coroutine["file"], coroutine["line"]).strip()
    return f"{name}: {text}" + (" (destroyed)" if coroutine["awaits_destroyed"] else "")


def tree(coroutine, by_id, mark=""):
    below = sorted(tree(by_id[each], by_id, "? " if each in coroutine["guessed"] else "")
                   for each in coroutine["awaits"])
    return [mark + describe(coroutine), *("  " + line for lines in below for line in lines)]


program, scene = sys.argv[1:]
pathlib.Path(f"{scene}.trace").unlink(missing_ok=True)
subprocess.run([program, scene], check=True,
               env={**os.environ, "COINSTR_OPTIONS": f"output={scene}.trace history=0"})
dump = json.loads(coinstr("dump", "--json", f"{scene}.trace"))
live = {each["id"]: each for each in dump["coroutines"]}
awaited = {each for coroutine in live.values() for each in coroutine["awaits"]}
print(f"== {scene}, {len(live)} live")
for lines in sorted(tree(live[root], live) for root in live.keys() - awaited):
    print(*lines, sep="\n")
