#!/bin/bash
# The scheduler may pick a node that was never given the dataset. The task's shell outlasts its command, so the
# directory that it keeps open stops an unmount even if the command has no file open.

ff_require_dataset() { # NAME PATH [MARKER_FILE MARKER_LINE]
  local ff_open
  [[ -d $2 && -r $2 ]] && exec {ff_open}<"$2"
  [[ $ff_open && -n $(find "$2/" -mindepth 1 -maxdepth 1 -print -quit 2>/dev/null) ]] ||
    ff_fail 1 "lacks the dataset $1: $2 is missing or empty"
  (($# == 2)) || grep -qsxF -e "$4" "$3" || ff_fail 1 "lacks the dataset $1: $2 holds something else, going by $3"
}
