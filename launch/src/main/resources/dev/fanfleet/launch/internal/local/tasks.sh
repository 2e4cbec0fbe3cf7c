#!/bin/bash
# What srun does for a Slurm job. The supervisor ends the other tasks once this shell has exited.

run_tasks() { # COUNT SCRIPT
  local ff_index ff_tasks=()
  for ((ff_index = 0; ff_index < $1; ff_index++)); do
    (trap - INT QUIT && ff_rank=$ff_index exec "$BASH" --norc -c "$2") &
    ff_tasks+=($!)
  done
  while ((${#ff_tasks[@]})); do
    sleep 0.1
    for ff_index in "${!ff_tasks[@]}"; do
      kill -0 "${ff_tasks[ff_index]}" 2>/dev/null && continue
      wait "${ff_tasks[ff_index]}" || exit
      unset 'ff_tasks[ff_index]'
    done
  done
}
