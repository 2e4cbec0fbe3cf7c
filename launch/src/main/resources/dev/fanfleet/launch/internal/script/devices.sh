#!/bin/bash
# A task takes its devices from those that were granted, never by the host's own numbers.
# shellcheck disable=SC2034 # shared with the rest of the script

ff_pick() { # LIST FIRST COUNT
  local IFS=, ff_all
  read -ra ff_all <<<"$1"
  ((${#ff_all[@]} >= $2 + $3)) || ff_fail 1 "was granted too few devices: '$1'"
  ff_picked="${ff_all[*]:$2:$3}"
}
