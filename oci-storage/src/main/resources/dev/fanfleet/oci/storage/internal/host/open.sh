#!/bin/bash
# Mounts a volume that is being loaded read/write, after formatting it if it is new and proven blank.
declare device source type # set by connect and find_file_system

# blkid alone cannot tell a blank device from a missing or unreadable one, or from raw data.
is_blank() {
  local signatures
  [[ -b $device ]] && signatures=$(wipefs -n "$device") && [[ -z $signatures ]] && cmp -s -n 1048576 "$device" /dev/zero
}

format() {
  if [[ $FILE_SYSTEM == xfs ]]; then
    need mkfs.xfs xfsprogs
    mkfs.xfs -q -b size=4096 -m "uuid=$UUID" "$device"
  else
    need mkfs.ext4 e2fsprogs
    mkfs.ext4 -q -b 4096 -m 0 -U "$UUID" "$device"
  fi
}

# The UUID is derived from the volume's id, so it shows that an earlier run of this load made the file system.
format_or_recognize() {
  local found
  require_readable
  if is_blank; then format </dev/null >&2; fi
  found=$(signature TYPE "$device")
  [[ $(signature UUID "$device") == "$UUID" ]] ||
    fail "$device holds ${found:-data} that this load did not put there, so it was not formatted." \
      "Load under another name, or delete this dataset if that data is of no use."
  [[ $found == "$FILE_SYSTEM" ]] ||
    fail "this load began with $found, not $FILE_SYSTEM. Resume it with $found, or delete the dataset and start anew."
}

# A revision may be larger than the volume that it is a clone of. A partition keeps its size.
grow() {
  [[ $source == "$device" ]] || return 0
  if [[ $type == xfs ]]; then
    need xfs_growfs xfsprogs
    xfs_growfs -d "$WORK" >/dev/null
  else
    need resize2fs e2fsprogs
    resize2fs "$source" >/dev/null
  fi
}

# After a power cut, a file can have its size and time without all of its data. The kernel writes data back within
# about half a minute, so the files of the last five minutes are given a time that makes a resumed copy replace them.
distrust_newest_files() {
  local since
  since=$(find "$WORK" -type f -printf '%C@\n' | awk '$1 > last { last = $1 } END { printf "%.0f", last - 300 }')
  find "$WORK" -type f -newerct "@$since" -exec touch -d 1970-01-02 {} +
  sync -f "$WORK"
}

connect_to_our_volume() {
  local size
  connect
  size=$(blockdev --getsize64 "$device")
  ((size == BYTES)) ||
    fail "$device has $size bytes and the volume $BYTES, so it is another disk and was not touched." \
      "Check where $LINK leads."
}

main() {
  local options=rw,nodev,nosuid unclean=false
  for_each_part connect_to_our_volume
  lock_mounts
  if ((PARTS > 1)); then
    write_headers
    assemble_stripe
  fi
  [[ $REVISION == true ]] || format_or_recognize
  find_file_system
  if [[ $(mounted_at "$WORK") != "$(number_of "$source")" ]]; then
    [[ $type != xfs ]] || options+=,nouuid
    ! has_dirty_log || unclean=true
    mkdir -p "$WORK"
    mount -t "$type" -o "$options" "$source" "$WORK" ||
      fail "Look at dmesg. If the file system is beyond repair, delete the dataset and load it anew."
  fi
  # A revision that adds sends all of its files again anyway.
  [[ $unclean == false || $ADDING == true ]] || distrust_newest_files
  [[ $GROW == false ]] || grow
  # Data loaders take every folder for a class of samples, and fsck makes this one again if it needs it.
  rmdir "$WORK/lost+found" 2>/dev/null || true
}
