#!/bin/bash
# Ends what a load left running, as it does when its JVM is killed, so that the volume can be unmounted.

main() {
  local pids deadline=$((SECONDS + 60))
  while mapfile -t pids < <(own_processes) && ((${#pids[@]} > 0)); do
    ((SECONDS <= deadline)) || fail "its processes ${pids[*]} do not end. Look at dmesg, or reboot."
    # Not TERM: a command that caught it could exit with 0, and pass for complete.
    kill -KILL "${pids[@]}" 2>/dev/null || true
    sleep 0.1
  done
  rm -rf "/var/tmp/fanfleet-${WORK##*/}".* "$WORK.progress"
}
