"""Prints some fields of each trace's header."""

import struct
import sys

for path in sys.argv[1:]:
    with open(path, "rb") as trace:
        fields = struct.unpack("<128x 2Q 40x I", trace.read(188))
    print("history {} stall {} signal {}".format(*fields))
