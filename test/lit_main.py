"""Runs lit, then prints one line of totals."""

import collections
import json
import sys
import tempfile

import lit.main


def main():
    with tempfile.NamedTemporaryFile() as results:
        sys.argv[1:1] = ["--verbose", f"--output={results.name}"]
        try:
            lit.main.main()
        finally:
            if text := results.read():
                print_totals(json.loads(text)["tests"])


def print_totals(tests):
    codes = collections.Counter(test["code"] for test in tests)
    passed = codes["PASS"] + codes["XFAIL"]
    print(f"{passed} passed, {len(tests) - passed - codes['UNSUPPORTED']} failed")


if __name__ == "__main__":
    main()
