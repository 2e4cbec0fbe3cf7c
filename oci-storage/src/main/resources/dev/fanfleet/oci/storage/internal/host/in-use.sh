#!/bin/bash
# Exits with 75 if a process uses the disk just now. Changes nothing.

main() {
  local device numbers target users
  device=$(find_device)
  [[ -n $device ]] || return 0
  # shellcheck disable=SC2034 # read by the shared functions
  numbers=$(numbers_of "$device")
  refuse_private_mounts
  refuse_raw_readers
  [[ -n $(our_mounts) ]] || refuse_live_file_system
  while read -r _ target; do
    printf -v target %b "$target"
    users=$(openers "$target")
    [[ -z $users ]] || in_use "$target is in use by $users."
  done < <(our_mounts)
}
