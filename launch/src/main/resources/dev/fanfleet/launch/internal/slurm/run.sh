#!/bin/bash
# What the job of a run needs. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: waiting for the runner
# The runner puts the datasets on this job's hosts, checks them, and then writes a go-ahead.

# Reports the hosts, waits for the go-ahead, and exports the attempt's number from it. A requeue
# keeps the job's id, so both files are named after the number of restarts.
ff_wait_for_go_ahead() { # SECONDS
  local ff_start=$ff_record-start-${SLURM_RESTART_COUNT:-0} ff_limit=$((SECONDS + $1))
  printf '%s\n' 'fanfleet-hosts 1' "$SLURM_JOB_NODELIST" >"$ff_start.new"
  mv "$ff_start.new" "$ff_start.hosts"
  # NFS hides a new file until its directory is listed.
  until ls -f "${ff_record%/*}" >/dev/null && [[ -e $ff_start.go ]]; do
    if ((SECONDS > ff_limit)); then
      ff_why="its runner gave no go-ahead within $1 s: it may have died, so run the run again"
      echo "fanfleet: $ff_why" >&2
      exit 1
    fi
    sleep 0.2
  done
  FANFLEET_ATTEMPT=$(sed -n 's/^attempt //p' "$ff_start.go")
  export FANFLEET_ATTEMPT
}
