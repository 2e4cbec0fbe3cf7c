#!/bin/bash
# What a task needs under Slurm. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: a task under Slurm

# Exports Slurm's numbers under the names that PyTorch and other frameworks read.
ff_export_ranks() {
  export RANK=$SLURM_PROCID
  export LOCAL_RANK=$SLURM_LOCALID
  export NODE_RANK=$SLURM_NODEID
  export WORLD_SIZE=$SLURM_NTASKS
}

# Prints the granted devices by their index on the host.
ff_print_host_indices() {
  echo "$SLURM_STEP_GPUS"
}

# Passes signals on to the command. With cgroups, Slurm signals only the task's own shell. Without
# them it signals the command first, so after an exit with 0 this shell waits for a late SIGTERM.
ff_handle_signals() {
  ff_sigterm_lag=0.5
  trap ff_on_sigterm TERM
  trap 'kill -USR1 $ff_pid' USR1
  trap 'kill -USR2 $ff_pid' USR2
}

# Asks the command to stop. The task goes on waiting for it.
ff_on_sigterm() {
  kill -TERM "$ff_pid" 2>/dev/null
  ff_note_sigterm
}
