#!/bin/bash
# read-results.sh DIRECTORY...
# Prints each result file and cancel marker: a line with TAG/NAME, and then each of its lines after a space.
# Whole paths on every line would take several times the memory for a large array.

set -o pipefail
grep -raH --include='*.result' --include='*.cancelled' -e '' -- "$@" | awk '
  match($0, /[0-9a-fA-F]+\/[0-9_]+\.(result|cancelled):/) {
    name = substr($0, RSTART, RLENGTH - 1)
    if (name != last) print name
    last = name
    print " " substr($0, RSTART + RLENGTH)
  }'
