#!/bin/bash
# Finds the processes that use a disk.
declare device numbers # set by the job

# Reads paths under /proc and describes the first few of their processes.
processes() {
  local pid
  cut -d / -f 3 | sort -un | awk 'NR <= 5' | while read -r pid; do
    printf '%s (pid %s), ' "$(cat "/proc/$pid/comm" 2>/dev/null)" "$pid"
  done | sed 's/, $//'
}

# Names the processes that have a file open, or anything below a directory.
openers() {
  local pattern
  # shellcheck disable=SC2001 # bash before 5.2 cannot refer to the match
  pattern=$(sed 's/[][*?\\]/\\&/g' <<<"$1")
  { find /proc/[0-9]*/{cwd,exe,fd} -maxdepth 1 \( -lname "$pattern" -o -lname "$pattern/*" \) 2>/dev/null || true; } |
    processes
}

# Prints "major:minor escaped-path" for each mount of the disk in our namespace, newest first.
our_mounts() {
  findmnt -nro MAJ:MIN,TARGET | { grep -E "^(${numbers//$'\n'/|}) " || true; } | tac
}

kernel_name() {
  basename "$(readlink -f "/sys/dev/block/$1")"
}

# Refuses if another mount namespace has the disk mounted, in a way that fits a pattern for the rest of its line.
refuse_other_namespaces() {
  local process users
  users=$(for process in /proc/[0-9]*; do
    [[ $process/ns/mnt -ef /proc/self/ns/mnt ]] || echo "$process/mountinfo"
  done | { xargs -r grep -lsE "^[0-9]+ [0-9]+ (${numbers//$'\n'/|}) $1" || true; } | processes)
  [[ -z $users ]] || in_use "$device is in use in the mount namespace of $users. End that, and release again."
}

# A private mount, as a container's, would outlive ours. The copies that services inherit are unmounted with ours.
refuse_private_mounts() {
  refuse_other_namespaces '[^ ]+ [^ ]+ [^ ]+ - '
}

refuse_raw_readers() {
  local number name users
  for number in $numbers; do
    name=$(kernel_name "$number")
    users=$(openers "/dev/$name")
    [[ -z $users ]] || in_use "/dev/$name is in use by $users. End that, and release again."
  done
}

# The kernel lists a file system for as long as anything holds it, even if no mount of it is visible.
refuse_live_file_system() {
  local number name
  for number in $numbers; do
    name=$(kernel_name "$number")
    [[ ! -e /sys/fs/xfs/$name && ! -e /sys/fs/ext4/$name ]] ||
      in_use "the file system on $device is in use though no process has it mounted, as after 'umount -l'." \
        "End what has files open there, and release again."
  done
}
