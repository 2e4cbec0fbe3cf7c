#!/bin/sh
# Stops process $1, its process group and all their descendants. Fails if any of them survives.

members() {
  ps -A -o pid= -o ppid= -o pgid= 2>/dev/null | awk -v root="$1" '
    { parent[$1] = $2; if ($1 == root || $3 == root) ours[$1] = 1 }
    END {
      do {
        grown = 0
        for (pid in parent) if (!(pid in ours) && (parent[pid] in ours)) { ours[pid] = 1; grown = 1 }
      } while (grown)
      for (pid in ours) print pid
    }'
}

survivors() {
  for pid in $pids; do
    case $(ps -o stat= -p "$pid" 2>/dev/null) in '' | Z*) ;; *) echo "$pid" ;; esac
  done
}

# TERM comes first: traps get to clean up, and sudo passes it on to processes that we may not signal.
pids=
for signal in TERM KILL; do
  pids="$(survivors) $(members "$1")"
  # shellcheck disable=SC2086 # a list of numbers
  kill -s "$signal" -- "-$1" $pids 2>/dev/null
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    [ -n "$(survivors)" ] || break
    sleep 0.2
  done
done
left=$(survivors)
[ -z "$left" ] || { printf 'these processes did not end:\n%s\n' "$left" >&2; exit 1; }
