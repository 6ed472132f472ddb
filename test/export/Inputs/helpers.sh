# shellcheck shell=bash

# trace FILE OPTIONS SCENE NUMBER...
trace() {
  COINSTR_OPTIONS="output=$1 $2" ./store "${@:3}"
}

# A figure of `report --json`: reported FILTER TRACE...
reported() {
  coinstr report --json "${@:2}" | jq "[$1] | add"
}

same() {
  [[ -n $1 && $1 == "$2" ]] || { echo "'$1' is not '$2'" >&2 && return 1; }
}

# Runs the scenes in the background until the last, and sets $paused to the process's ID.
start_paused() {
  mkfifo to-store from-store
  COINSTR_OPTIONS=output=paused.trace ./store "$@" pause 1 <to-store >from-store &
  # shellcheck disable=SC2034
  paused=$!
  exec 3>to-store
  read -r <from-store
}

end_paused() {
  exec 3>&-
  wait
}

# Gives a function a name that no compiler would.
make_hostile() {
  sed -i 's|hostile_name_for_a_test_to_overwrite|</script><img onerror=a() src>"\\\x1b<!-|' "$1"
}

# perfetto ARGUMENT...: exports, and prints what the result holds.
perfetto() {
  coinstr export --format perfetto -o out.pftrace "$@"
  python3 "$(dirname "${BASH_SOURCE[0]}")/read_perfetto.py" out.pftrace | tee perfetto.txt
}

perfetto_count() {
  sed -n "s/^$1 = //p" perfetto.txt
}

pprof() {
  "$(/usr/lib/go-1.19/bin/go env GOTOOLDIR)/pprof" -symbolize=none -nodefraction=0 "$@"
}

# browse PAGE SCRIPT: runs the script in the page, and prints what it says.
browse() {
  local inputs flags=()
  inputs=$(dirname "${BASH_SOURCE[0]}")
  ((EUID != 0)) || flags=(--no-sandbox)
  { cat "$1" && echo '<script>' && cat "$inputs/probe.js" "$inputs/$2" && echo '</script>'; } >probed.html
  HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update "${flags[@]}" \
    --user-data-dir="$(mktemp -d -p .)" --window-size=1280,900 --enable-logging=stderr \
    --dump-dom "file://$PWD/probed.html" 2>chromium.log >dom.html
  if grep CONSOLE chromium.log >&2; then return 1; fi
  sed -n 's/^said: //p' dom.html | sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g'
}
