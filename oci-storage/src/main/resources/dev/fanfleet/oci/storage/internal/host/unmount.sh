#!/bin/bash
# Unmounts a disk and logs out of it. Exits with 0 only if it is safe to detach, and with 75 if it is in use.
declare part # set by for_each_part

unmount_here() {
  local number target present said users
  while read -r number target; do
    printf -v target %b "$target"
    present=$(mounted_at "$target")
    [[ -n $present ]] || continue # went with a mount that it was a copy of
    [[ $present == "$number" ]] || in_use "something else is mounted over it at $target. Unmount that, and release again."
    if ! said=$(umount "$target" 2>&1); then
      [[ $said == *busy* ]] || fail "$said"
      users=$(openers "$target")
      in_use "$target is in use${users:+ by $users}. End what uses it, and release again."
    fi
  done < <(our_mounts)
}

refuse_remaining_users() {
  refuse_other_namespaces ''
  refuse_live_file_system
  refuse_raw_readers
}

# Keeps other processes from mounting the disk before it is detached. Marks are only needed for minutes.
mark_for_detach() {
  local now
  [[ -n ${DETACH_MARK:-} ]] || return 0
  mkdir -p "${DETACH_MARK%/*}"
  find "${DETACH_MARK%/*}" -type f -mtime +0 -delete
  read -r now _ </proc/uptime
  echo "$now" >"$DETACH_MARK"
}

# ocid, the daemon of oci-utils, logs in to every attached volume that has no session.
report_ocid() {
  if [[ $ACCESS == iscsi ]] && systemctl -q is-active ocid.service 2>/dev/null; then
    echo "ocid runs here, and may log in again before the volume is detached."
  fi
}

# umount also succeeds on a file system that I/O errors have shut down.
require_clean_log() {
  local device=$1
  WAIT_SECONDS=0 find_file_system
  ! has_dirty_log || fail "its log is still dirty after unmounting. Look at dmesg, and run the load again."
}

release_disk() {
  local device numbers stripes stripe
  report_ocid
  device=$(find_device)
  if [[ -z $device ]]; then
    [[ $WRITER == false ]] || fail "its device is gone, so what was written may be lost. Run the load again."
    # No session holds a disk, so a missing or broken iscsiadm is no reason to stay attached.
    [[ $ACCESS != iscsi ]] || (log_out) &>/dev/null || true
    mark_for_detach
    return 0
  fi
  numbers=$(numbers_of "$device")
  refuse_private_mounts
  unmount_here
  # shellcheck disable=SC2086 # one word for each device
  remove_markers $numbers
  # udev looks at a device for a moment after it is unmounted.
  (refuse_remaining_users) 2>/dev/null || { sleep 1 && refuse_remaining_users; }
  stripes=$(stripes_of "$device")
  if [[ $WRITER == true && $part == 1 ]]; then
    if [[ -n $stripes ]]; then require_clean_log "/dev/mapper/$stripes"; else require_clean_log "$device"; fi
  fi
  for stripe in $stripes; do
    dmsetup remove --retry "$stripe" &>/dev/null || in_use "/dev/mapper/$stripe is in use. End what holds it, and release again."
  done
  [[ $ACCESS != iscsi ]] || log_out
  mark_for_detach
}

main() {
  lock_mounts
  for_each_part release_disk
}
