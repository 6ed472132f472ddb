"""Runs the coinstr commands in a page's console blocks, and looks for the output that it shows.

Figures may differ, and so may the C library's frames, which depend on its debug info.
"""

import pathlib
import re
import subprocess
import sys


def normalise(line):
    line = re.sub(r"(?<![:#\d])\d[\d.,]*( (ns|µs|ms|s)\b)?", "N", line)
    return " ".join(line.split())


page = pathlib.Path(sys.argv[1]).read_text()
commands = 0
for block in re.findall(r"^```console\n(.*?)^```", page, re.M | re.S):
    for command, shown in re.findall(r"^\$ (coinstr .*)\n((?:(?!\$).*\n)*)", block, re.M):
        output = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT).stdout
        lines = iter(map(normalise, output.splitlines()))
        for line in shown.splitlines():
            if line.strip() not in ("", "…") and not re.search(r" at \w+\.[cS]:", line):
                assert normalise(line) in lines, f"{command}\nlacks: {line}\n{output}"
        commands += 1
assert commands >= 2
