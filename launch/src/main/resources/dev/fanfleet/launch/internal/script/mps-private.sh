#!/bin/bash
# A node's first task owns its daemons: after a cancel, the job's own shell can start nothing on the nodes.
# shellcheck disable=SC2154 # shared with the rest of the script

ff_within() { # SECONDS COMMAND
  local ff_end=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS <= ff_end)) || return 1
    sleep 0.1
  done
}
ff_mps_start() { # The node's first task starts one daemon for each list of GPUs. The others wait for it.
  local ff_gpus ff_index=0
  if ((LOCAL_RANK == 0)); then
    mkdir -m 700 "$ff_mps" || ff_fail 1 "cannot make $ff_mps"
    trap 'trap "" TERM; exit 143' TERM
    trap 'trap "" TERM; ff_mps_signal TERM; ff_mps_stop' EXIT
    for ff_gpus in $1; do
      mkdir "$ff_mps/$ff_index" "$ff_mps/log$ff_index"
      CUDA_VISIBLE_DEVICES=$ff_gpus CUDA_MPS_PIPE_DIRECTORY=$ff_mps/$ff_index CUDA_MPS_LOG_DIRECTORY=$ff_mps/log$ff_index \
        timeout --foreground "$ff_mps_seconds" nvidia-cuda-mps-control -d </dev/null &>"$ff_mps/start.log" ||
        ff_fail 1 "cannot start an MPS daemon (exit code $?): $(tail -n 1 "$ff_mps/start.log")"
      ff_index=$((ff_index + 1))
    done
    : >"$ff_mps/ready"
  fi
  ff_within $((2 * ff_mps_seconds)) test -O "$ff_mps/ready" || ff_fail 1 "saw no MPS daemon start in $ff_mps"
}
ff_mps_signal() { # Succeeds if a command of this node is still running.
  local ff_other ff_none=1
  while read -r ff_other; do
    kill "-$1" "$ff_other" 2>/dev/null && ff_none=0
  done <<<"$(cat "$ff_mps"/rank.* 2>/dev/null)"
  return $ff_none
}
ff_mps_idle() { ! ff_mps_signal 0; }
ff_mps_leave() { # The first task outlasts the others, some of which may not even have started yet.
  [[ -d $ff_mps ]] && : >"$ff_mps/rank.$LOCAL_RANK"
  while ((LOCAL_RANK == 0)) && [[ -d $ff_mps ]]; do
    set -- "$ff_mps"/rank.*
    (($# == LOCAL_WORLD_SIZE)) && ff_mps_idle && break
    sleep 0.5
  done
  return 0
}
ff_kill_tree() {
  local ff_other
  for ff_other; do
    # shellcheck disable=SC2046 # one word for each child
    ff_kill_tree $(pgrep -P "$ff_other"; kill -KILL "$ff_other")
  done
}
ff_mps_stop() { # After the last rank. One that would outlast this shell is killed just before the launcher would do it.
  ((LOCAL_RANK == 0)) && [[ -d $ff_mps ]] || return 0
  local ff_pipe
  trap '' TERM
  if ! ff_within $((ff_grace > 4 ? ff_grace - 4 : 0)) ff_mps_idle; then
    # shellcheck disable=SC2046 # one word for each rank
    ff_kill_tree $(cat "$ff_mps"/rank.*) 2>/dev/null
    ff_within 1 ff_mps_idle
  fi
  for ff_pipe in "$ff_mps"/[0-9]*; do
    for _ in 1 2 3; do # Slurm signals a step more than once, and may hit this command.
      CUDA_MPS_PIPE_DIRECTORY=$ff_pipe ff_mps_tell quit >&2 && break
    done
  done
  rm -rf "$ff_mps"
}
