#!/bin/bash
# Adapt scripts are known to set LOCAL_RANK to the global rank, and to exit with 0 having run nothing.
# shellcheck disable=SC2034,SC2154 # shared with the rest of the script

ff_keep() { # Writes the line that runs after the adapt script, so that these variables win.
  local ff_name ff_value
  ff_restore=
  for ff_name; do
    ff_value=${!ff_name}
    ff_restore+="export $ff_name='${ff_value//\'/\'\\\'\'}'; "
  done
  ff_restore+=": >\"\$0\" && exec \"\$@\""
}
ff_require_ran() { rm "$ff_record.ran.$RANK" 2>/dev/null || ff_fail 1 "ran nothing: its adapt script never started the command"; }
