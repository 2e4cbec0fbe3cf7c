#!/bin/bash
# Runs:      python train.py
# On:        1 node with 2 ranks and 2 NVIDIA devices
# Container: pytorch/pytorch (docker)
#
# Written by Fanfleet: first the task, then helper functions, and last the job that starts the tasks.

# shellcheck disable=SC2034,SC2154 # ff_job and ff_rank are inherited, and ff_pid may be unused

set -eo pipefail

# --- Task: runs once for each rank

ff_task() {
  ff_export_ranks
  ff_find_devices 2
  export CUDA_DEVICE_ORDER=PCI_BUS_ID
  ff_export_devices CUDA_VISIBLE_DEVICES "$LOCAL_RANK" 1
  ff_forward_to_docker \
    RANK LOCAL_RANK NODE_RANK WORLD_SIZE LOCAL_WORLD_SIZE CUDA_DEVICE_ORDER CUDA_VISIBLE_DEVICES \
    MASTER_ADDR MASTER_PORT "${!SLURM_@}" "${!PMIX_@}" "${!PMI_@}" "${!OMPI_@}" "${!NCCL_@}" \
    "${!UCX_@}" "${!FI_@}" "${!CUDA_@}" "${!HABANA_@}"
  ff_start docker run --rm --init --name "$ff_job-$RANK" --network host --ipc host \
    --user "$UID:$(id -g)" --workdir "$PWD" "${ff_docker_variables[@]}" \
    --gpus "\"device=$ff_granted\"" --entrypoint '' \
    --volume "$PWD:$PWD" \
    pytorch/pytorch \
    python train.py
  ff_handle_signals
  ff_wait_pinned
}

# --- Helpers: running the command
# Tasks report to the job through files whose names start with $ff_record.

# Starts the command in the background and sets ff_pid. Its process id and exit code come through
# a pipe, because bash's wait loses the exit code if a signal arrives at the same moment.
ff_start() { # COMMAND...
  local ff_magic
  if [[ ${ff_own_group-} ]] && hash setsid 2>/dev/null; then
    # setsid would run a script that has no #! line with sh, and not with bash.
    read -rn 2 ff_magic 2>/dev/null <"$(type -P -- "$1")"
    [[ ${ff_magic-} == '#!' || ${ff_magic-} == $'\177E' ]] || set -- "$BASH" -c "exec \"\$@\"" bash "$@"
    set -- setsid "$@"
  fi
  exec 200<&0 201>&1
  exec 202< <(
    trap : TERM USR1 USR2
    (
      sh -c 'echo $PPID'
      exec "$@" <&200 >&201 200<&- 201>&-
    )
    echo $?
  )
  read -r ff_pid <&202
}

# Waits for the command and sets ff_code. If no exit code comes, it was killed with SIGKILL.
ff_read_exit_code() {
  read -r ff_code <&202
  ff_code=${ff_code:-137}
  if ((ff_code == 0)) && [[ ${ff_sigterm_lag-} ]]; then
    sleep "$ff_sigterm_lag"
  fi
}

# Waits for the command, and fails the task if the command failed. The task sees only its own GPUs,
# which breaks many programs from a node's second rank on, so the reason then has a hint.
ff_wait_pinned() {
  local ff_hint=''
  ff_read_exit_code
  if ((LOCAL_RANK > 0 && ff_code < 128)); then
    ff_hint='. It saw only its own GPUs, numbered from 0. If the program takes device LOCAL_RANK,'
    ff_hint+=' as Lightning and DeepSpeed do, set pinDevices(false)'
  fi
  ((ff_code == 0)) || ff_fail "$ff_code" "exited with code $ff_code$ff_hint"
}

# Ends this task. The first task to fail leaves its exit code and reason for the job's result,
# because the launcher then stops the others and cannot tell which failed first.
ff_fail() { # CODE REASON
  local ff_message="task ${RANK:+$RANK }on ${SLURMD_NODENAME:-$(uname -n)} $2"
  ff_write_once "$ff_record.failure" "$1 $ff_message"
  echo "fanfleet: $ff_message" >&2
  exit "$1"
}

# Notes that the task was told to stop, so that the job does not count as a success. The task does
# not fail, since that would kill the other tasks while they save their work.
ff_note_sigterm() {
  ff_write_once "$ff_record.stopped" "task $RANK on ${SLURMD_NODENAME:-$HOSTNAME} got SIGTERM"
}

# Writes the file unless another task has written it already.
ff_write_once() { # FILE LINE
  (
    set -o noclobber
    echo "$2" >"$1"
  ) 2>/dev/null
}

# --- Helpers: choosing devices
# A task chooses only from $ff_granted, the list of devices that the job was granted on its node.

# Exports COUNT of the granted devices, starting at position FIRST.
ff_export_devices() { # VARIABLE FIRST COUNT
  ff_pick "$ff_granted" "$2" "$3"
  export "$1=$ff_picked"
}

# Sets ff_picked to COUNT entries of a comma-separated list, starting at position FIRST.
ff_pick() { # LIST FIRST COUNT
  local IFS=, ff_all
  read -ra ff_all <<<"$1"
  ((${#ff_all[@]} >= $2 + $3)) || ff_fail 1 "was granted too few devices: '$1'"
  ff_picked="${ff_all[*]:$2:$3}"
}

# --- Helpers: the container

# Collects an --env option for each variable. Only names are given, so that ps shows no value.
ff_forward_to_docker() { # NAME...
  local ff_name
  for ff_name; do
    ff_docker_variables+=(--env "$ff_name")
  done
}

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

# --- Job: runs once, and starts the tasks

# Each task starts in a new shell, which is given these functions as text.
ff_task_functions=(
  ff_task ff_start ff_read_exit_code ff_wait_pinned ff_fail ff_note_sigterm ff_write_once
  ff_export_devices ff_pick ff_forward_to_docker ff_export_ranks ff_find_devices ff_handle_signals
  ff_on_sigterm
)

ff_begin_job "$1"
set -- # sourced files must not see this script's arguments
cd /home/me/run
exec >/home/me/run/train.out 2>&1
ff_export_world 29400 2 2
export ff_leased_devices=0,1
export ff_leased_indices=0,1

ff_note_start
ff_run_tasks 2 "$(declare -f "${ff_task_functions[@]}"); ff_task"
