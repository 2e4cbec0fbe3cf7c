#!/bin/bash
# Reads a block device with direct I/O. The readers run in the background and write to a log. They end when the log is
# removed, when their time is up, or at the latest by "timeout", so they never have to be killed by process id.

# $1 is the device; the rest is a command that reads it.
with_right_to_read() {
  if [[ -r $1 ]]; then "${@:2}"; else as_root "${@:2}"; fi
}

# $1 is the dataset's directory. Finds its device, and reads the file system's last MiB to see that direct reads work.
find_device() {
  local type number device major minor blocks free size mebibytes output program
  [[ -z ${FANFLEET_PREFLIGHT_STEP-} ]] || give_up "Slurm ends the readers with their step; measure outside an allocation"
  for program in dd findmnt shuf timeout; do have $program || give_up "measuring needs the $program program"; done
  # The last of several mounts at one place is the one in use.
  read -r type number device < <(findmnt -n --nofsroot -o FSTYPE,MAJ:MIN,SOURCE --target "$1" | tail -n 1)
  [[ $device ]] || give_up "findmnt did not report the file system"
  read -r major minor < <(stat -L -c '0x%t 0x%T' -- "$device" 2>/dev/null)
  [[ $((major)):$((minor)) == "$number" ]] || give_up "no block device of this host holds the $type file system"
  with_right_to_read "$device" true 2>/dev/null || give_up "reading $device needs root or passwordless sudo"

  read -r blocks free size < <(stat -f -c '%b %f %S' -- "$1")
  mebibytes=$((blocks * size >> 20))
  ((mebibytes >= 4)) || give_up "the file system is smaller than 4 MiB"
  fact device "$device"
  fact mebibytes $mebibytes
  fact percent-used $((100 * (blocks - free) / blocks))
  output=$(with_right_to_read "$device" \
    dd if="$device" of=/dev/null iflag=direct bs=1M skip=$((mebibytes - 1)) count=1 2>&1)
  [[ $output == *'1+0 records in'* ]] && return
  fact error "$(grep -m 1 '^dd:' <<<"$output" || echo "${output:-dd failed}")"
}

# Sets $now to the milliseconds since the boot, which setting the clock does not change.
tick() {
  read -r now _ </proc/uptime
  now=$((10#${now/./} * 10))
}

# $1 is a time since the boot. Fails at once if the log is removed.
wait_until() {
  while tick && ((now < $1)); do
    [[ -e $log ]] || return
    sleep 0.05
  done
}

# Logs a line "." for each finished run of dd, and four times. The readers read from "began" until "ended".
read_device() {
  local log=$1 boot=$2 start=$3 margin=$4 window=$5 device=$6 readers=$7 request=$8 requests=$9 last=${10} now skip output
  export LC_ALL=C
  trap 'kill 0' EXIT # the process group that "timeout" made
  wait_until $((start - boot)) || exit
  while ((readers--)); do
    shuf -r -i "0-$last" | while read -r skip; do
      output=$(dd if="$device" of=/dev/null iflag=direct bs="${request}M" skip="$skip" count="$requests" 2>&1)
      [[ $output == "$requests+0 records in"* ]] || { echo "error=${output:-dd was killed}"; break; }
      echo .
    done &
  done
  tick && echo "began=$((boot + now))"
  wait_until $((now + margin)) && echo "from=$((boot + now))" || exit
  wait_until $((now + window)) && echo counted && tick && echo "to=$((boot + now))" || exit
  wait_until $((now + margin)) && echo "ended=$((boot + now))"
}

# $1 is the log, $2 the seconds after which everything is ended, and the rest are those of read_device from "start".
schedule() {
  local boot now
  (set -C; : >"$1") || exit
  tick
  boot=$(($(date +%s%3N) - now))
  cd / || exit
  # shellcheck disable=SC2094 # the readers only look whether the log exists
  with_right_to_read "$6" timeout -k 1 "$2" \
    bash -c "$(declare -f tick wait_until read_device); read_device \"\$@\"" fanfleet-read "$1" "$boot" "${@:3}" \
    >>"$1" 2>&1 &
}

# $1 is the log.
collect() {
  local tries=50
  while ((tries--)) && ! grep -q '^ended=' "$1"; do sleep 0.1; done
  awk '/^\.$/ { runs += counting; next }
    /^counted$/ { counting = 0; next }
    /^(began|from|to|ended)=/ { print; counting = /^from/; if (/^ended/) exit; next }
    /^error=/ { print; next }
    { print "said=" $0 }
    END { print "runs=" runs + 0 }' "$1"
}

stop() {
  rm -f -- "$1"
}
