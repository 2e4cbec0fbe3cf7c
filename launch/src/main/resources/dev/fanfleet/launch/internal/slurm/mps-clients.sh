#!/bin/bash
# How many MPS clients a GPU serves depends on its driver and its age, which only the node knows.
# shellcheck disable=SC2154 # shared with the rest of the script

ff_ask_gpus() { # FIELD [OPTION]: prints the lowest major version, or nothing if nvidia-smi does not tell
  timeout 60 nvidia-smi --query-gpu="$1" --format=csv,noheader "${@:2}" 2>/dev/null |
    grep -oE '^[0-9]+' | sort -n | head -n 1
}
ff_require_mps_room() { # CLIENTS
  ((LOCAL_RANK == 0)) || return 0
  local ff_most=60 ff_driver ff_capability
  ff_driver=$(ff_ask_gpus driver_version)
  ff_capability=$(ff_ask_gpus compute_cap --id="$ff_granted")
  ((${ff_driver:-590} >= 590)) || ff_most=48
  ((${ff_capability:-7} >= 7)) || ff_most=16
  (($1 <= ff_most)) || ff_fail 1 "would put $1 MPS clients on a GPU that serves $ff_most: lower tasksPerNode"
}
