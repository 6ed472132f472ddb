"""check_replay.py TRACE: the totals must equal a replay of the history, which must be whole."""

import sys

import traces

traces.check_totals(traces.report(sys.argv[1]), traces.events(sys.argv[1]))
