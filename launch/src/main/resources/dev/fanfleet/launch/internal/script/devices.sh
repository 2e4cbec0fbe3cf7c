#!/bin/bash
# Device selection for any vendor. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: choosing devices
# A task chooses only from $ff_granted, the list of devices that the job was granted on its node.

# Exports COUNT of the granted devices, starting at position FIRST.
ff_export_devices() { # VARIABLE FIRST COUNT
  ff_pick "$ff_granted" "$2" "$3"
  export "$1=$ff_picked"
}

# Sets ff_picked to COUNT entries of a comma-separated list, starting at position FIRST.
ff_pick() { # LIST FIRST COUNT
  local IFS=, ff_all
  read -ra ff_all <<<"$1"
  ((${#ff_all[@]} >= $2 + $3)) || ff_fail 1 "was granted too few devices: '$1'"
  ff_picked="${ff_all[*]:$2:$3}"
}
