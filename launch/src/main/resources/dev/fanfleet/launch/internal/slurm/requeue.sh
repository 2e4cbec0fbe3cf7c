#!/bin/bash
# Tasks that exit after a warning have saved their work, which is not to have finished it.
# Slurm's own count of restarts includes node failures and pre-emptions, so the script counts its requeues in a file.
# shellcheck disable=SC2034,SC2154 # shared with the rest of the script

[[ $SLURM_RESTART_COUNT ]] || rm -f "$ff_record-requeues"
ff_requeue() { # TIMES SECONDS: how often, and how long the tasks have for their checkpoint
  while kill -0 "$ff_srun" 2>/dev/null && ((SECONDS < ff_warned + $2)); do sleep 0.2; done
  ff_why="warned of its time limit, and already requeued $1 time(s)"
  touch "$ff_record-requeues"
  if (($(wc -l <"$ff_record-requeues") < $1)); then
    ff_why='warned of its time limit, and not started again'
    echo 'fanfleet-requeue 1' >>"$ff_record-requeues"
    scontrol requeue "$ff_id"
  fi
  exit 1
}
