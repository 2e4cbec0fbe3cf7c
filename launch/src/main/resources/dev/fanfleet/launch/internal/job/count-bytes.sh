#!/bin/sh
# count-bytes.sh, with a log's path on each line of its input
# Prints the total size of those logs and of the rank logs beside them. Unlike stat, wc opens each file, so NFS reports
# its current size. An NFS client remembers that a name was missing until its directory is listed.

listed=
while IFS= read -r log; do
  if [ "${log%/*}/" != "$listed" ]; then
    listed=${log%/*}/
    ls -f -- "$listed" >/dev/null 2>&1
  fi
  [ ! -f "$log" ] || printf '%s\0' "$log"
  for file in "$log".ranks/*.log; do
    [ ! -f "$file" ] || printf '%s\0' "$file"
  done
done | wc -c --files0-from=- | awk '{ total = $1 } END { print total == "" ? 0 : total }'
