#!/bin/bash
# refuses.sh MESSAGE ARGUMENT...: coinstr must exit with 2, and print only a line with MESSAGE.
errors=$(coinstr "${@:2}" 2>&1)
status=$?
echo "$errors"
[[ $status == 2 && $errors == "coinstr: "*"$1"* && $errors != *$'\n'* ]]
