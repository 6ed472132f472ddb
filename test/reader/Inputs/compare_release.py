"""compare_release.py TRACE EXPECTED: the commands say of a trace all that its own release did.

EXPECTED is gzipped JSON: that release's output, by command. Later releases may add fields.
"""

import gzip
import json
import subprocess
import sys


def output_of(command, trace):
    text = subprocess.run(["coinstr", command, "--json", trace], text=True,
                          stdout=subprocess.PIPE).stdout
    return list(map(json.loads, text.splitlines())) if command == "events" else json.loads(text)


def compare(path, expected, found):
    if isinstance(expected, dict):
        for key, value in expected.items():
            compare(f"{path}.{key}", value, found[key])
    elif isinstance(expected, list):
        assert len(expected) == len(found), (path, len(expected), len(found))
        for index, pair in enumerate(zip(expected, found)):
            compare(f"{path}[{index}]", *pair)
    else:
        assert expected == found, (path, expected, found)


with gzip.open(sys.argv[2]) as file:
    for name, wanted in json.load(file).items():
        compare(name, wanted, output_of(name, sys.argv[1]))
