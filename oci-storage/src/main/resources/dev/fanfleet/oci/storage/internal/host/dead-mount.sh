#!/bin/bash
# Removes the mount and the iSCSI session that stay on a node when a disk is detached from outside, as in the Console.

# Takes major:minor. Major 0 is a file system without a disk, such as NFS.
is_dead() {
  local entry=/sys/dev/block/$1
  [[ $1 != 0:* ]] || return 1
  [[ ! -e $entry ]] || [[ -d $entry/dm && -z $(ls "$entry/slaves") ]] || has_lost_its_target "$1"
}

# Prints the major:minor of each part of one of our stripes, and otherwise that of the device itself.
disks_behind() {
  local name
  name=$(cat "/sys/dev/block/$1/dm/name" 2>/dev/null) || true
  if [[ $name == fanfleet-stripe-* ]]; then dmsetup table "$name" | grep -oE '[0-9]+:[0-9]+'; else echo "$1"; fi
}

forget_session() {
  local target
  target=$(<"/sys/class/iscsi_session/$1/targetname")
  iscsiadm -m session -r "${1#session}" -u
  iscsiadm -m node -T "$target" -o delete
}

# Leaves a writable mount alone: it is no dataset, and may hold data that is not written yet.
remove_dead_mount() {
  local number disk dead=() sessions users
  number=$(mounted_at "$MOUNT_POINT")
  [[ -n $number ]] || return 0
  for disk in $(disks_behind "$number"); do
    ! is_dead "$disk" || dead+=("$disk")
  done
  ((${#dead[@]} > 0)) || return 0
  [[ $(findmnt -nro OPTIONS --mountpoint "$MOUNT_POINT" | tail -n 1) == ro,* ]] || return 0
  if ! umount --no-canonicalize "$(findmnt -nlo TARGET --mountpoint "$MOUNT_POINT" | tail -n 1)" 2>/dev/null; then
    users=$(openers "$MOUNT_POINT")
    fail "$MOUNT_POINT holds a disk that has been detached, and is still in use${users:+ by $users}." \
      "End what uses it, and try again."
  fi
  remove_markers "$number"
  [[ ${dead[0]} == "$number" ]] || dmsetup remove --retry -j "${number%:*}" -m "${number#*:}" &>/dev/null || true
  for disk in "${dead[@]}"; do
    # The several sessions of a multipath device are the Oracle Cloud Agent's to end.
    sessions=$(sessions_of "$disk")
    [[ ! $sessions =~ ^session[0-9]+$ ]] || forget_session "$sessions" &>/dev/null || true
  done
}
