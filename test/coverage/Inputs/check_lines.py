"""Compares an lcov file with the `// runs N` comments of a source file that ran so many times."""

import re
import sys

source, times = sys.argv[1], int(sys.argv[2])
record = sys.stdin.read().split(f"SF:{source}\n")[1].split("end_of_record")[0]
counts = {int(line): int(runs) for line, runs in re.findall(r"^DA:(\d+),(\d+)$", record, re.M)}
with open(source) as lines:
    expected = {number: int(match[1]) * times for number, line in enumerate(lines, 1)
                if (match := re.search(r"// runs (\d+)$", line))}
wrong = {line: (counts.get(line), runs) for line, runs in expected.items()
         if counts.get(line) != runs}
assert expected and not wrong, wrong
