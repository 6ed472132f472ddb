"""Runs `coinstr check --json`, tests its exit status, and prints the findings in source order."""

import json
import subprocess
import sys

result = subprocess.run(["coinstr", "check", "--json", *sys.argv[1:]], stdout=subprocess.PIPE)
findings = json.loads(result.stdout)["findings"]
assert result.returncode == (1 if findings else 0), result.returncode
for finding in sorted(findings, key=lambda each: (each["line"], each["kind"], each["message"])):
    print("{kind} {function} line {line} x{count}: {message}".format(**finding))
print(len(findings), "in all")
