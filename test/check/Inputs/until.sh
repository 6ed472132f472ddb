#!/bin/bash
# Runs a command until it succeeds, for up to a minute.
until "$@" >/dev/null 2>&1; do
  ((SECONDS < 60)) || exit 1
  sleep 0.05
done
