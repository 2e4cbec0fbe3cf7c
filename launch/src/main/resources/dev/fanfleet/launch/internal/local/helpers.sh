#!/bin/bash
# What a local job and its tasks need. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: a task on this machine

# Works out the task's place from $ff_rank, its number in the job.
ff_export_ranks() {
  export RANK=$ff_rank
  export LOCAL_RANK=$((ff_rank % ff_tasks_per_node))
  export NODE_RANK=$((ff_rank / ff_tasks_per_node))
}

# Sets ff_granted to the devices that were leased for this task's node.
ff_find_devices() { # COUNT
  local ff_nodes
  IFS=';' read -ra ff_nodes <<<"$ff_leased_devices"
  ff_granted=${ff_nodes[NODE_RANK]}
}

# Prints the same devices by their index on the host.
ff_print_host_indices() {
  local ff_nodes
  IFS=';' read -ra ff_nodes <<<"$ff_leased_indices"
  echo "${ff_nodes[NODE_RANK]}"
}

# Collects the options that give a Docker container the files of the same devices.
ff_add_device_files() {
  local ff_nodes
  IFS=';' read -ra ff_nodes <<<"$ff_leased_files"
  read -ra ff_device_files <<<"${ff_nodes[NODE_RANK]}"
}

# The supervisor signals the whole process group, so nothing has to be passed on to the command.
ff_handle_signals() {
  trap ff_on_sigterm TERM
}

# The task goes on waiting for its command.
ff_on_sigterm() {
  ff_note_sigterm
}

# --- Helpers: the job on this machine

# Deletes this script, which holds the values of the launch's environment.
ff_begin_job() { # TEMPORARY_DIRECTORY
  rm "$0"
  export ff_record=$1/job
}

# Exports the address at which the ranks meet, and how many tasks there are.
ff_export_world() { # PORT TASKS TASKS_PER_NODE
  export MASTER_ADDR=127.0.0.1
  export MASTER_PORT=$1
  export WORLD_SIZE=$2
  export LOCAL_WORLD_SIZE=$3
  export ff_tasks_per_node=$3
}

# Notes that the set-up is over. The supervisor needs these variables to remove Docker containers.
ff_note_start() {
  declare -p PATH "${!DOCKER_@}" >"$ff_record.started"
}

# Starts the tasks and waits for them, as srun would. Exits as soon as one fails; the supervisor
# then stops the others.
ff_run_tasks() { # COUNT SCRIPT
  local ff_index ff_pids=()
  for ((ff_index = 0; ff_index < $1; ff_index++)); do
    (
      trap - INT QUIT # bash ignores these in background jobs
      ff_rank=$ff_index exec "$BASH" --norc -c "$2"
    ) &
    ff_pids+=($!)
  done
  while ((${#ff_pids[@]})); do
    sleep 0.1
    for ff_index in "${!ff_pids[@]}"; do
      kill -0 "${ff_pids[ff_index]}" 2>/dev/null && continue
      wait "${ff_pids[ff_index]}" || exit
      unset 'ff_pids[ff_index]'
    done
  done
}

# Open MPI's mpirun provides a PMIx server. Without one, each task would run alone, and succeed.
ff_run_mpi_tasks() { # COUNT SCRIPT
  mpirun --oversubscribe --bind-to none --host "localhost:$1" -n "$1" \
    "$BASH" --norc -c "ff_rank=\${PMIX_RANK:?}; $2"
}
