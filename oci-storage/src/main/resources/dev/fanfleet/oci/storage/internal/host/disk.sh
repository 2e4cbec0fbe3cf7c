#!/bin/bash
# Finds one attachment's device by its link, never by a guessed name or by a UUID, which clones share.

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

iscsi() {
  iscsiadm -m node -T "$IQN" -p "$PORTAL" "$@" 2>&1
}

# iscsi_step WHAT HARMLESS_EXIT_CODE ARGUMENT...
iscsi_step() {
  local said code=0 remedy
  said=$(iscsi "${@:3}") || code=$?
  case $code in
    0 | "$2") return 0 ;;
    127) remedy="Install iscsi-initiator-utils or open-iscsi." ;;
    20) remedy="iscsid cannot be reached: start it with 'systemctl enable --now iscsid'." ;;
    24) remedy="The target refused the CHAP credentials. Reading them takes 'read volume-attachments'." ;;
    *) remedy="Check that the node can reach $PORTAL." ;;
  esac
  [[ -z ${CHAP_SECRET:-} ]] || said=${said//"$CHAP_SECRET"/***}
  fail "iscsiadm could not $1 $IQN (exit code $code: ${said##*$'\n'}). $remedy"
}

log_in() {
  need iscsiadm "iscsi-initiator-utils or open-iscsi"
  iscsi_step register 15 -o new
  # A node that logged in at boot would hang there once the volume is detached.
  iscsi_step configure 0 -o update -n node.startup -v manual
  if [[ -n ${CHAP_SECRET:-} ]]; then
    iscsi_step configure 0 -o update -n node.session.auth.authmethod -v CHAP
    iscsi_step configure 0 -o update -n node.session.auth.username -v "$CHAP_USER"
    iscsi_step configure 0 -o update -n node.session.auth.password -v "$CHAP_SECRET"
  fi
  iscsi_step "log in to" 15 -l
}

log_out() {
  iscsi_step "log out of" 21 -u
  iscsi_step forget 21 -o delete
}

# Logs in if that is our part, waits, and sets $device.
connect() {
  local deadline awaited=$LINK remedy
  device=$(find_device)
  [[ -n $device || $ACCESS != iscsi ]] || log_in
  deadline=$((SECONDS + WAIT_SECONDS))
  while ((SECONDS <= deadline)); do
    device=$(find_device)
    # Until the agent has joined the paths, the link leads to just one of them.
    case $ACCESS:$device in
      multipath:/dev/mapper/* | multipath:/dev/dm-*) return 0 ;;
      multipath:* | *:) sleep 0.2 ;;
      *) return 0 ;;
    esac
  done
  remedy="Check that the Oracle Cloud Agent's Block Volume Management plugin runs, can reach the OCI API, and that"
  remedy+=" the node's dynamic group may 'use instances' and 'use volume-attachments'."
  case $ACCESS in
    iscsi) awaited+=N remedy="The login succeeded: look at 'iscsiadm -m session -P 3' and dmesg." ;;
    agent) awaited+=N ;;
    multipath) awaited="a multipath device behind $LINK" ;;
    *) remedy="Check that the image supports consistent device paths, or attach by iSCSI." ;;
  esac
  fail "$awaited did not appear within $WAIT_SECONDS s. $remedy"
}

# Prints the major:minor of a device and of all that is built on it, such as partitions.
numbers_of() {
  lsblk -nro MAJ:MIN "$1"
}

signature() {
  blkid -p -o value -s "$1" "$2" || true
}

# Sets $source and $type to the one file system on $device, which may lie in its only partition.
find_file_system() {
  local partitions=() deadline=$((SECONDS + WAIT_SECONDS))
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

# Prints the major:minor of what is mounted on top at a directory, if anything is.
mounted_at() {
  findmnt -nro MAJ:MIN --mountpoint "$1" | tail -n 1 || true
}
