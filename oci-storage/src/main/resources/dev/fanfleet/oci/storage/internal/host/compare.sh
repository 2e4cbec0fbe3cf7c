#!/bin/bash
# Reads the list of what is about to be sent, makes room for it, and prints which entries need not be sent.
declare scratch # set by enter_work

main() {
  enter_work
  echo "first end"
  if is_empty; then
    require_room "$FOOTPRINT"
    return
  fi
  cat >"$scratch/wanted"
  remove_stale
  report_present "$FOOTPRINT"
}
