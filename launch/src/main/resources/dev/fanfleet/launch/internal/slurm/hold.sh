#!/bin/bash
# Pyxis starts a task inside the container, where it can neither see the host's marker files nor keep the host's mount
# busy. So a second step checks each node's datasets, and keeps them open until its input ends.
# shellcheck disable=SC2034,SC2154 # shared with the rest of the script

ff_hold() { # One on each node. It outlasts the signals that tell the tasks to save their work.
  trap '' TERM USR1 USR2
  trap 'echo datasets missing' EXIT
  ff_check
  trap - EXIT
  echo datasets open
  read -r _ || true
}
ff_hold_datasets() { # SCRIPT
  local ff_nodes=${SLURM_JOB_NUM_NODES:-1} ff_line
  coproc ff_step {
    exec srun --export=ALL --overlap --mpi=none --input=all --kill-on-bad-exit=0 \
      --ntasks="$ff_nodes" --ntasks-per-node=1 bash -c "$1"
  }
  ff_holder=$!
  ff_holder_input=${ff_step[1]}
  while ((ff_nodes > 0)); do
    read -r -u "${ff_step[0]}" ff_line
    case $ff_line in
      *'datasets open') ff_nodes=$((ff_nodes - 1)) ;;
      *'datasets missing') exit 1 ;;
    esac
  done
}
ff_release_datasets() {
  exec {ff_holder_input}>&-
  wait "$ff_holder"
}
