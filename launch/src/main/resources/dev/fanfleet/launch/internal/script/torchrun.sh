#!/bin/bash
# torchrun exits with 1 whatever its workers did, and gives them all the same devices. So each starts in a shell of ours.
# shellcheck disable=SC2034,SC2154 # shared with the rest of the script

ff_worker() { # Takes its share of a GPU, and leaves its exit code if it is the first of this attempt to fail.
  local ff_python ff_share ff_note=$ff_record.worker.${TORCHELASTIC_RESTART_COUNT:-0}
  if [[ $1 == -u ]]; then
    read -rd '' ff_python <"/proc/$PPID/cmdline"
    set -- "${PYTHON_EXEC:-$ff_python}" "$@"
  fi
  if ((${#ff_shares[@]})); then
    ff_share=${ff_shares[LOCAL_RANK * ${#ff_shares[@]} / LOCAL_WORLD_SIZE]}
    export CUDA_VISIBLE_DEVICES=${ff_share%% *} CUDA_MPS_PIPE_DIRECTORY=${ff_share#* }
  fi
  export ff_is_worker=1
  ff_start "$@"
  trap 'kill -TERM $ff_pid' TERM INT HUP QUIT
  read -r ff_code <&202
  ((${ff_code:=137} == 0)) || (set -o noclobber && echo "$ff_code $RANK ${SLURMD_NODENAME:-$HOSTNAME}" >"$ff_note") 2>/dev/null
  exit "$ff_code"
}
ff_worker_script() { # torchrun reads two dollars as one.
  set -- "$(declare -p ff_record ff_shares && declare -f ff_start ff_worker); ff_worker \"\$@\""
  echo "${1//\$/\$\$}"
}
ff_wait_for_agent() {
  read -r ff_code <&202
  ((${ff_code:=137} != 0)) || return 0
  ff_note=$(printf '%s\n' "$ff_record".worker.* | sort -V | tail -n 1)
  [[ -s $ff_note ]] || ff_fail "$ff_code" "ran torchrun, which exited with code $ff_code"
  read -r ff_code RANK SLURMD_NODENAME <"$ff_note"
  ff_fail "$ff_code" "exited with code $ff_code"
}
