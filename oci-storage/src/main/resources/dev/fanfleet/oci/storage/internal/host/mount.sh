#!/bin/bash
# Mounts a dataset read-only. Running it again changes nothing.
declare source type # set by find_file_system

refuse_occupied_mount_point() {
  [[ ! -e $MOUNT_POINT || -d $MOUNT_POINT ]] || fail "$MOUNT_POINT is not a directory. Remove it, or choose another mountAt."
  [[ ! -d $MOUNT_POINT || -z $(find "$MOUNT_POINT/" -mindepth 1 -maxdepth 1 -print -quit) ]] ||
    fail "$MOUNT_POINT is not empty, and a mount would hide its files. Empty it, or choose another mountAt."
}

# A dataset's marker tells another share, which is worth waiting for, from a mount that is there to stay.
refuse_other_mount() {
  local marker=$MOUNT_POINT/.fanfleet-dataset
  echo "$MOUNT_POINT already holds $(findmnt -nro SOURCE --mountpoint "$MOUNT_POINT" | tail -n 1)." \
    "Release or unmount that, or choose another mountAt." >&2
  [[ ! -e $marker && ! -e /run/fanfleet/markers$marker ]] || exit "${HELD_STATUS:-1}"
  exit 1
}

has_marker() {
  grep -qsxF -- "$MARKER_LINE" "$MARKER_FILE"
}

mount_read_only() {
  local said options=ro,nodev,nosuid
  [[ $type != xfs ]] || options+=,nouuid # a volume and its clones share one UUID
  mkdir -p "$MOUNT_POINT" || fail "Choose a mountAt that root can create."
  said=$(mount -t "$type" -o "$options" "$source" "$MOUNT_POINT" 2>&1) ||
    fail "${said%%$'\n'*} Look at dmesg: a volume that its writer did not unmount cannot be mounted read-only."
  if [[ $SEALED == true ]] && ! has_marker; then
    umount "$MOUNT_POINT"
    fail "$source does not hold this dataset: its marker is not '$MARKER_LINE'. Check where $LINK leads."
  fi
}

print_mark() {
  [[ ! -s ${DETACH_MARK:-} ]] || cat "$DETACH_MARK"
}

remove_mark() {
  rm -f "${DETACH_MARK:-}"
}

log_out_if_marked() {
  [[ $ACCESS != iscsi || -z $(print_mark) ]] || (log_out) &>/dev/null || true
}

# A mark says that another process has unmounted the disk and is about to detach it. It holds the node's uptime then.
# Succeeds, and prints the newest mark and its age in seconds, if that still counts.
being_detached() {
  local mark now
  mark=$(for_each_part print_mark | sort -n | tail -n 1)
  [[ -n $mark && $mark != "${ABANDONED_MARK:-}" ]] || return 1
  read -r now _ </proc/uptime
  echo "$mark $((${now%.*} - ${mark%.*} - 1))"
}

main() {
  local present outcome=Mounted
  ! being_detached || exit 76
  for_each_part connect
  ((PARTS > 1)) || find_file_system
  lock_mounts
  if being_detached; then
    for_each_part log_out_if_marked
    exit 76
  fi
  for_each_part remove_mark
  remove_dead_mount
  if ((PARTS > 1)); then
    assemble_stripe --readonly
    find_file_system
  fi
  present=$(mounted_at "$MOUNT_POINT")
  if [[ -z $present ]]; then
    refuse_occupied_mount_point
    # Skipping the log (norecovery, noload) would mount too, and serve wrong data in silence.
    ! has_dirty_log || fail "the $type log on $source is dirty: its writer did not unmount it." \
      "Attach the volume read/write to one instance, mount and unmount it there, and share it again."
    mount_read_only
  elif [[ $present == "$(number_of "$source")" ]] && { [[ $SEALED == false ]] || has_marker; }; then
    outcome="Already mounted"
  else
    refuse_other_mount
  fi
  if [[ $SEALED == false ]]; then
    mkdir -p "${MARKER_FILE%/*}"
    printf '%s\n%s\n' "$MARKER_LINE" "device $(number_of "$source")" >"$MARKER_FILE"
  fi
  echo "$outcome $source at $MOUNT_POINT"
}
