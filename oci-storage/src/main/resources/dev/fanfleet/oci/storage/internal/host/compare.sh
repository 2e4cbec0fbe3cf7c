#!/bin/bash
# Reads the list of what is about to be sent, makes room for it, and prints which entries need not be sent.
declare scratch # set by enter_work

main() {
  enter_work
  cat >"$scratch/wanted"
  remove_stale
  echo "first end"
  report_present "$FOOTPRINT"
}
