#!/bin/bash
# start.sh RECORD FUNCTION ARGUMENT...
# The runner's side of the go-ahead. The job's files have names that start with RECORD.

set -eo pipefail
record=$1
shift

yes_or_no() { # COMMAND...
  if "$@"; then echo yes; else echo no; fi
}

# Prints the job's restarts, its hosts, whether it has a go-ahead, how often it has requeued itself,
# and whether it was pre-empted. Prints nothing before its first start.
print_latest_start() {
  local path restart latest=-1
  for path in "$record"-start-*.hosts; do
    restart=${path##*-}
    restart=${restart%.hosts}
    if [[ -e $path ]] && ((restart > latest)); then
      latest=$restart
    fi
  done
  ((latest >= 0)) || return 0
  echo "$latest"
  sed -n 2p "$record-start-$latest.hosts"
  yes_or_no test -e "$record-start-$latest.go"
  if [[ -e $record-requeues ]]; then wc -l <"$record-requeues"; else echo 0; fi
  yes_or_no grep -qs '^reason .*pre-empted' "$record.result"
}

write_go_ahead() { # RESTART ATTEMPT
  printf '%s\n' 'fanfleet-go 1' "attempt $2" >"$record-start-$1.go.$$"
  mv "$record-start-$1.go.$$" "$record-start-$1.go"
}

"$@"
