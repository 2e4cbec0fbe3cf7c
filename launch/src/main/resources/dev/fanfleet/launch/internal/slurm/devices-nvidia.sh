#!/bin/bash
# Finds the NVIDIA devices that Slurm granted. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: NVIDIA devices under Slurm

# Sets ff_granted to the GPUs or MIG slices that Slurm granted on this node.
ff_find_devices() { # COUNT
  ff_granted=$CUDA_VISIBLE_DEVICES
}
