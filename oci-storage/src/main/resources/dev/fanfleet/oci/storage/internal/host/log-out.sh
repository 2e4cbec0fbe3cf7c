#!/bin/bash
# Logs out of a disk that has been detached, in case ocid logged in again between the unmount and the detach.

main() {
  local device
  lock_mounts
  device=$(find_device)
  # A later attachment of the volume may have the same target, and be mounted by now.
  [[ -z $device || -z $(lsblk -nro MOUNTPOINT "$device") ]] || return 0
  log_out
}
