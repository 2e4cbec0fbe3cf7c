#!/bin/bash
# Synthetic. Runs one task after another as one node would, and notes its options in $STUBS/srun.args.
: >"$STUBS/srun.args"
while [[ $1 == --* ]]; do
  printf '%s\0' "$1" >>"$STUBS/srun.args"
  shift
done
for ((rank = 0; rank < ${STUB_TASKS:-1}; rank++)); do
  SLURM_PROCID=$rank SLURM_LOCALID=$rank SLURM_NODEID=0 SLURM_NTASKS=${STUB_TASKS:-1} PMIX_RANK=3 "$@" || exit
done
