#!/bin/bash
# For a daemon that serves all of a node's GPUs.

ff_picked_to_uuid() { # The site's daemon does not number the GPUs as this job does.
  [[ $ff_picked == GPU-* || $ff_picked == MIG-* ]] ||
    ff_picked=$(nvidia-smi --query-gpu=uuid --format=csv,noheader --id="$ff_picked")
  [[ $ff_picked == GPU-* || $ff_picked == MIG-* ]] || ff_fail 1 "cannot get its GPU's UUID from nvidia-smi"
}
