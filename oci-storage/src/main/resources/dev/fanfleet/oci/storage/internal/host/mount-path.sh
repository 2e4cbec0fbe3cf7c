#!/bin/bash
# Prints the paths at which a disk is mounted, oldest first. Changes nothing.

main() {
  local device numbers target
  device=$(find_device)
  [[ -n $device ]] || return 0
  # shellcheck disable=SC2034 # read by the shared functions
  numbers=$(numbers_of "$device")
  while read -r _ target; do
    printf '%b\n' "$target"
  done < <(our_mounts | tac)
}
