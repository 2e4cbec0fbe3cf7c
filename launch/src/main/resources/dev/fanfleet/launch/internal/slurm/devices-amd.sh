#!/bin/bash
# Finds the AMD GPUs that Slurm granted. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: AMD GPUs under Slurm

# Sets ff_granted to the GPUs or partitions that Slurm granted on this node. The flags in gres.conf
# decide which of these variables it sets, and each holds the whole grant.
ff_find_devices() { # COUNT
  ff_granted=${ROCR_VISIBLE_DEVICES:-${CUDA_VISIBLE_DEVICES:-${GPU_DEVICE_ORDINAL-}}}
}
