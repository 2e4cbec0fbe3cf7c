#!/bin/bash
# For launches that share GPUs through CUDA MPS. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: connecting to an MPS daemon
# GPU is a position in the list of granted GPUs. A daemon has $ff_mps_seconds to answer.

# Uses the job's daemon for this node. A client numbers GPUs by their position in its daemon's list.
ff_mps_use_node_daemon() { # GPU
  export CUDA_MPS_PIPE_DIRECTORY=$ff_mps/0
  export CUDA_VISIBLE_DEVICES=$1
  ff_retry "$ff_mps_seconds" ff_mps_answers || ff_mps_fail
}

# Uses the job's daemon for this GPU, which is that daemon's device 0.
ff_mps_use_gpu_daemon() { # GPU
  export CUDA_MPS_PIPE_DIRECTORY=$ff_mps/$1
  export CUDA_VISIBLE_DEVICES=0
  ff_retry "$ff_mps_seconds" ff_mps_answers || ff_mps_fail
}

# Uses the site's daemon for this node. It numbers GPUs differently from the job, so use the UUID.
ff_mps_use_site_daemon() { # DIRECTORY GPU
  ff_pick "$ff_granted" "$2" 1
  if [[ $ff_picked != GPU-* && $ff_picked != MIG-* ]]; then
    ff_picked=$(nvidia-smi --query-gpu=uuid --format=csv,noheader --id="$ff_picked")
  fi
  [[ $ff_picked == GPU-* || $ff_picked == MIG-* ]] || ff_fail 1 "cannot get its GPU's UUID from nvidia-smi"
  export CUDA_MPS_PIPE_DIRECTORY=$1
  export CUDA_VISIBLE_DEVICES=$ff_picked
  ff_mps_answers || ff_mps_fail
}

# Uses the site's daemon for this GPU. {index} in DIRECTORY stands for the GPU's index on the host.
ff_mps_use_site_gpu_daemon() { # DIRECTORY GPU
  ff_pick "$ff_granted" "$2" 1 # only checks that the GPU was granted
  ff_pick "$(ff_print_host_indices)" "$2" 1
  export CUDA_MPS_PIPE_DIRECTORY=${1//'{index}'/$ff_picked}
  export CUDA_VISIBLE_DEVICES=0
  ff_mps_answers || ff_mps_fail
}

# torchrun gives all its workers the same variables. So this runs FUNCTION for each GPU, keeps the
# variables that it sets, and arranges that each worker takes those of its own GPU.
ff_mps_connect_workers() { # GPUS FUNCTION [ARGUMENT]
  local ff_gpu ff_devices=() ff_pipes=()
  for ((ff_gpu = 0; ff_gpu < $1; ff_gpu++)); do
    "${@:2}" "$ff_gpu"
    ff_devices+=("$CUDA_VISIBLE_DEVICES")
    ff_pipes+=("$CUDA_MPS_PIPE_DIRECTORY")
  done
  ff_worker_setup=$(
    declare -p ff_devices ff_pipes
    declare -f ff_mps_connect_this_worker
    echo ff_mps_connect_this_worker
  )
}

# Runs in a worker. The workers are spread evenly over the GPUs.
ff_mps_connect_this_worker() {
  local ff_gpu=$((LOCAL_RANK * ${#ff_devices[@]} / LOCAL_WORLD_SIZE))
  export CUDA_VISIBLE_DEVICES=${ff_devices[ff_gpu]}
  export CUDA_MPS_PIPE_DIRECTORY=${ff_pipes[ff_gpu]}
}

# Succeeds if the daemon at $CUDA_MPS_PIPE_DIRECTORY answers.
ff_mps_answers() {
  [[ $(ff_mps_control get_default_active_thread_percentage 2>&1) =~ ^[0-9]+(\.[0-9]+)?$ ]]
}

# Fails the task, because CUDA would silently run without MPS.
ff_mps_fail() {
  ff_fail 1 "gets no answer from an MPS daemon at $CUDA_MPS_PIPE_DIRECTORY"
}

# Slurm's mps resource starts no daemon: the site's prolog must. This only warns, since the command
# may start one itself.
ff_mps_warn_without_daemon() {
  local ff_mps_seconds=10
  if ((LOCAL_RANK == 0)) && ! ff_mps_answers; then
    echo "fanfleet: no MPS daemon answers on ${SLURMD_NODENAME:-$HOSTNAME}, so CUDA runs without MPS" \
      "and mpsUnits limits nothing. The site's prolog must start the daemon" >&2
  fi
}

# Sends one command to the daemon at $CUDA_MPS_PIPE_DIRECTORY.
ff_mps_control() { # COMMAND
  timeout --foreground -s KILL "$ff_mps_seconds" nvidia-cuda-mps-control <<<"$1"
}

# Fails if nvidia-smi shows a major version of FIELD below MINIMUM, since such a GPU serves only
# LIMIT clients. One task on each node checks. A version that nvidia-smi does not show passes.
ff_mps_require_room() { # CLIENTS LIMIT FIELD MINIMUM [NVIDIA_SMI_OPTION]
  ((LOCAL_RANK == 0)) || return 0
  local ff_lowest
  ff_lowest=$(timeout 60 nvidia-smi --query-gpu="$3" --format=csv,noheader "${@:5}" 2>/dev/null |
    grep -oE '^[0-9]+' | sort -n | head -n 1)
  if ((${ff_lowest:-$4} < $4)); then
    ff_fail 1 "would put $1 MPS clients on a GPU that serves $2: lower tasksPerNode"
  fi
}

# --- Helpers: the job's own MPS daemons
# The first task of each node starts and stops them, because after a cancel the job's shell can no
# longer start anything on the nodes. Their files are in the directory $ff_mps.

# Runs once for the job. Exports a random name for the directory, and the time between the
# launcher's SIGTERM and SIGKILL.
ff_mps_prepare_job() { # SECONDS
  printf -v ff_mps_key %04x%02x $RANDOM $((RANDOM % 256))
  export ff_mps_key
  export ff_kill_wait=$1
}

# The first task of the node starts the daemons. The other tasks wait until it has.
ff_mps_start() { # PATH_PREFIX GPUS per-node|per-gpu
  local ff_gpus ff_index=0
  ff_mps=$1.$ff_mps_key.$NODE_RANK
  ff_pick "$ff_granted" 0 "$2"
  [[ $3 == per-node ]] || ff_picked=${ff_picked//,/ }
  if ((LOCAL_RANK == 0)); then
    mkdir -m 700 "$ff_mps" || ff_fail 1 "cannot make $ff_mps"
    trap ff_mps_exit_on_sigterm TERM
    trap ff_mps_on_exit EXIT
    for ff_gpus in $ff_picked; do
      ff_mps_start_daemon "$ff_index" "$ff_gpus"
      ff_index=$((ff_index + 1))
    done
    : >"$ff_mps/ready"
  fi
  if ! ff_retry $((2 * ff_mps_seconds)) test -O "$ff_mps/ready"; then
    ff_fail 1 "saw no MPS daemon start in $ff_mps"
  fi
}

# Starts one daemon for a list of GPUs.
ff_mps_start_daemon() { # NUMBER GPUS
  mkdir "$ff_mps/$1" "$ff_mps/log$1"
  CUDA_VISIBLE_DEVICES=$2 CUDA_MPS_PIPE_DIRECTORY=$ff_mps/$1 CUDA_MPS_LOG_DIRECTORY=$ff_mps/log$1 \
    timeout --foreground "$ff_mps_seconds" nvidia-cuda-mps-control -d </dev/null &>"$ff_mps/start.log" ||
    ff_fail 1 "cannot start an MPS daemon (exit code $?): $(tail -n 1 "$ff_mps/start.log")"
}

# Handles SIGTERM until the command has started. A second SIGTERM must not interrupt the clean-up.
ff_mps_exit_on_sigterm() {
  trap '' TERM
  exit 143
}

# However the first task ends, it stops the node's other commands and then the daemons.
ff_mps_on_exit() {
  trap '' TERM
  ff_mps_signal_commands TERM
  ff_mps_stop
}

# Tells the first task that this task's command uses the daemons. From now on, SIGTERM goes to
# the command before the daemons are stopped.
ff_mps_register_command() {
  trap 'ff_on_sigterm; ff_mps_stop' TERM
  echo "$ff_pid" >"$ff_mps/rank.$LOCAL_RANK"
}

# Marks this command as ended. The first task waits until all the node's commands have started and ended.
ff_mps_wait_for_other_ranks() {
  [[ -d $ff_mps ]] && : >"$ff_mps/rank.$LOCAL_RANK"
  while ((LOCAL_RANK == 0)) && [[ -d $ff_mps ]]; do
    set -- "$ff_mps"/rank.*
    if (($# == LOCAL_WORLD_SIZE)) && ff_mps_commands_ended; then
      break
    fi
    sleep 0.5
  done
  return 0
}

# Stops the daemons once the node's commands have ended. Commands that still run 4 seconds before
# the launcher's SIGKILL are killed, to leave time for this.
ff_mps_stop() {
  ((LOCAL_RANK == 0)) && [[ -d $ff_mps ]] || return 0
  local ff_pipe
  trap '' TERM
  if ! ff_retry $((ff_kill_wait > 4 ? ff_kill_wait - 4 : 0)) ff_mps_commands_ended; then
    # shellcheck disable=SC2046 # one word for each process id
    ff_kill_trees $(cat "$ff_mps"/rank.*) 2>/dev/null
    ff_retry 1 ff_mps_commands_ended
  fi
  for ff_pipe in "$ff_mps"/[0-9]*; do
    # Slurm signals a step more than once, and may hit this command. So try three times.
    for _ in 1 2 3; do
      CUDA_MPS_PIPE_DIRECTORY=$ff_pipe ff_mps_control quit >&2 && break
    done
  done
  rm -rf "$ff_mps"
}

# Sends a signal to all the node's commands. Succeeds if at least one was still running.
ff_mps_signal_commands() { # SIGNAL
  local ff_other ff_status=1
  while read -r ff_other; do
    kill "-$1" "$ff_other" 2>/dev/null && ff_status=0
  done <<<"$(cat "$ff_mps"/rank.* 2>/dev/null)"
  return $ff_status
}

# Succeeds if none of the node's commands is running.
ff_mps_commands_ended() {
  ! ff_mps_signal_commands 0
}

# Kills processes and all their descendants.
ff_kill_trees() { # PID...
  local ff_parent ff_children
  for ff_parent; do
    ff_children=$(ff_print_children "$ff_parent")
    kill -KILL "$ff_parent"
    # shellcheck disable=SC2086 # one word for each process id
    ff_kill_trees $ff_children
  done
}

# Repeats a command until it succeeds. Fails if it has not after so many seconds.
ff_retry() { # SECONDS COMMAND...
  local ff_end=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS <= ff_end)) || return 1
    sleep 0.1
  done
}
