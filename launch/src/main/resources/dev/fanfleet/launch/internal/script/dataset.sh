#!/bin/bash
# The scheduler may pick a node that was never given the dataset.

ff_require_dataset() { # NAME PATH [MARKER_FILE MARKER_LINE]
  [[ -n $(find "$2/" -mindepth 1 -maxdepth 1 -print -quit 2>/dev/null) ]] ||
    ff_fail 1 "lacks the dataset $1: $2 is missing or empty"
  (($# == 2)) || grep -qsxF -e "$4" "$3" || ff_fail 1 "lacks the dataset $1: $2 holds something else, going by $3"
}
