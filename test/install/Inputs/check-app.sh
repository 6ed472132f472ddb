#!/bin/bash
# check-app.sh PROGRAM: runs a build of app.cpp and library.cpp, and checks its one trace.
set -euxo pipefail

program=$(realpath "$1")
cd "$(mktemp -d run.XXXXXX)"
test "$(env -i "$program")" = "library: traced"
traces=(*)
test ${#traces[@]} = 1
coinstr report --json "${traces[0]}" | jq -e '
  [.sites[] | select(.kind == "await") | [(.function | sub("\\(.*"; "")), .resumes]] | sort
  == [["in_app", 3], ["in_library", 1]]'
