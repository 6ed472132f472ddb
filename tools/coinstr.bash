# Bash completion for coinstr. Commands and options come from its --help.
# shellcheck shell=bash

_coinstr_commands() {
  "$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

_coinstr_options() {
  "$1" "$2" --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z][a-z-]*\).*/\2/p'
}

# Where this offers nothing, Bash completes a file name.
_coinstr() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices='' i
  [[ $word == = ]] && word=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      COMPREPLY=()
      if [[ $command == record ]] && ((i == COMP_CWORD - 1)) && [[ $word != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
      fi
      return 0
    fi
  done

  if ((COMP_CWORD == 1)); then
    choices="$(_coinstr_commands "$program") --help --version"
  elif [[ $command/$previous == export/--format ]]; then
    choices='perfetto pprof prometheus html'
  elif [[ $command/$previous == report/--sort || $command/$previous == report/-s ]]; then
    choices='total max p50 p99 count hops live name'
  elif [[ $word == -* ]]; then
    choices=$(_coinstr_options "$program" "$command")
  elif [[ $command == top || $command == snapshot ]] && [[ $previous != -* ]]; then
    choices=$(cd /proc && compgen -G '[1-9]*')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _coinstr coinstr
