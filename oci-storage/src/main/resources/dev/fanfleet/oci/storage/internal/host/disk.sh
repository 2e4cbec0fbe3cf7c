#!/bin/bash
# Finds one attachment's device by its link, never by a guessed name or by a UUID, which clones share.

# Makes one part's settings the current ones. A dataset in one part has no others.
select_part() {
  local name numbered
  part=$1
  ((PARTS > 1)) || return 0
  for name in ACCESS LINK IQN PORTAL CHAP_USER CHAP_SECRET QUEUE_DEPTH DETACH_MARK; do
    numbered=${name}_$part
    printf -v "$name" %s "${!numbered:-}"
  done
}

for_each_part() {
  local each
  for ((each = 1; each <= PARTS; each++)); do
    select_part "$each"
    "$@"
  done
}

# Prints the device, or nothing while it is absent.
find_device() {
  local path devices=()
  if [[ $ACCESS == iscsi || $ACCESS == agent ]]; then
    for path in "$LINK"*; do
      if [[ ${path#"$LINK"} =~ ^[0-9]+$ && -b $path ]]; then devices+=("$path"); fi
    done
  elif [[ -b $LINK ]]; then
    devices=("$LINK")
  fi
  ((${#devices[@]} < 2)) || fail "the target has several disks (${devices[*]}), where a volume has one."
  ((${#devices[@]} == 0)) || readlink -f "${devices[0]}"
}

# Until the agent has joined the paths, the link leads to just one of them. Until it has logged out of an earlier
# attachment with the same device path, the link leads to that one.
joins_paths_to_our_target() {
  local path
  [[ $1 == /dev/mapper/* || $1 == /dev/dm-* ]] || return 1
  for path in /dev/disk/by-path/ip-*-iscsi-"$IQN"-lun-*; do
    ! numbers_of "$path" | grep -xF "$(number_of "$1")" >/dev/null || return 0
  done
  return 1
}

# A session that has just failed gets a few seconds to come back.
require_session() {
  local deadline=$((SECONDS + (WAIT_SECONDS < 10 ? WAIT_SECONDS : 10)))
  while has_lost_its_target "$(number_of "$device")"; do
    ((SECONDS < deadline)) || fail "the iSCSI session of $device with $IQN has failed." \
      "Check that the node can reach $PORTAL, and look at 'iscsiadm -m session -P 1' and dmesg."
    sleep 0.5
  done
}

# Logs in if that is our part, waits, and sets $device.
connect() {
  local deadline awaited=$LINK remedy
  device=$(find_device)
  if [[ $ACCESS == iscsi && -z $device ]]; then
    log_in
  elif [[ $ACCESS == iscsi ]]; then
    prevent_login_at_boot # ocid may have logged in first, and it asks for a login at boot
  fi
  deadline=$((SECONDS + WAIT_SECONDS))
  while ((SECONDS <= deadline)); do
    device=$(find_device)
    if [[ -n $device ]] && { [[ $ACCESS != multipath ]] || joins_paths_to_our_target "$device"; }; then
      require_session
      return 0
    fi
    sleep 0.2
  done
  remedy="Check that the Oracle Cloud Agent's Block Volume Management plugin runs, can reach the OCI API, and that"
  remedy+=" the node's dynamic group may 'use instances' and 'use volume-attachments'."
  case $ACCESS in
    iscsi) awaited+=N remedy="The login succeeded: look at 'iscsiadm -m session -P 3' and dmesg." ;;
    agent) awaited+=N ;;
    multipath) awaited="a multipath device for $IQN behind $LINK" ;;
    *) remedy="Check that the image supports consistent device paths, or attach by iSCSI." ;;
  esac
  fail "$awaited did not appear within $WAIT_SECONDS s. $remedy"
}

number_of() {
  lsblk -dnro MAJ:MIN "$1"
}

# Prints the major:minor of a device and of all that is built on it, such as partitions.
numbers_of() {
  lsblk -nro MAJ:MIN "$1"
}

# Prints the names of our stripes that a device is, or is a part of.
stripes_of() {
  lsblk -nro NAME "$1" | sed -n '/^fanfleet-stripe-/p'
}

# blkid reports a device that it cannot read as it does a blank one.
require_readable() {
  local said
  said=$(dd if="$device" of=/dev/null bs=4096 count=1 iflag=direct status=none 2>&1) && return 0
  require_session
  fail "$device cannot be read ($said). Look at dmesg, and check that the volume is still attached."
}

signature() {
  blkid -p -o value -s "$1" "$2" || true
}

# Sets $source and $type to the one file system on $device, which may lie in its only partition.
find_file_system() {
  local partitions=() deadline=$((SECONDS + WAIT_SECONDS))
  require_readable
  source=$device
  if [[ -n $(signature PTTYPE "$device") ]]; then
    # The kernel announces partitions a moment after their disk.
    until mapfile -t partitions < <(lsblk -nrpo NAME,TYPE "$device" | awk '$2 == "part" { print $1 }') &&
      [[ -b ${partitions[0]:-} ]] || ((SECONDS > deadline)); do
      sleep 0.2
    done
    ((${#partitions[@]} == 1)) ||
      fail "$device has ${#partitions[@]} partitions. A dataset is one file system, on the whole volume or in its only partition."
    source=${partitions[0]}
  fi
  type=$(signature TYPE "$source")
  [[ $type == xfs || $type == ext[234] ]] ||
    fail "$source holds ${type:-no file system}, where a dataset is XFS or ext4. Fill the volume with load."
}

# Without the file system's tools this says no, and the kernel's refusal to mount has to do.
has_dirty_log() {
  if [[ $type == xfs ]]; then
    [[ $(xfs_logprint -t "$source" 2>&1 | head -n 20) == *'<DIRTY>'* ]]
  else
    [[ $(dumpe2fs -h "$source" 2>&1) == *needs_recovery* ]]
  fi
}

# Removes the markers of hand-made volumes that name these devices, given as major:minor.
remove_markers() {
  local number
  for number in "$@"; do
    { grep -rlsxZF "device $number" /run/fanfleet/markers || true; } | xargs -0 rm -f
  done
}

# Prints the major:minor of what is mounted on top at a directory, if anything is.
mounted_at() {
  findmnt -nro MAJ:MIN --mountpoint "$1" | tail -n 1 || true
}
