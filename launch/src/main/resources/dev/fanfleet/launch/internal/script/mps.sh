#!/bin/bash
# Talks to an MPS control daemon, ours or the site's.
# shellcheck disable=SC2154 # shared with the rest of the script

ff_mps_tell() { timeout --foreground -s KILL "$ff_mps_seconds" nvidia-cuda-mps-control <<<"$1"; }
ff_mps_answers() { [[ $(ff_mps_tell get_default_active_thread_percentage 2>&1) =~ ^[0-9]+(\.[0-9]+)?$ ]]; }
# CUDA would run on without MPS, in silence.
ff_mps_missing() { ff_fail 1 "gets no answer from an MPS daemon at $CUDA_MPS_PIPE_DIRECTORY"; }
