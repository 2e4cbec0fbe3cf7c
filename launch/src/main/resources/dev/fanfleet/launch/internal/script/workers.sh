#!/bin/bash
# The torchrun agent does not pass a warning on.

ff_warn_workers() { # PID
  local ff_child
  for ff_child in $(pgrep -P "$1"); do
    if grep -qsz '^ff_is_worker=' "/proc/$ff_child/environ"; then
      kill -USR1 "$ff_child"
    else
      ff_warn_workers "$ff_child"
    fi
  done
}
