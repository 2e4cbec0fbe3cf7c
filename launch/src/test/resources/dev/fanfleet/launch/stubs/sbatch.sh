#!/bin/bash
# Synthetic. Notes its environment and its script in $STUBS, and takes the job.
env >"$STUBS/sbatch.env"
cp "${*: -2:1}" "$STUBS/sbatch.script"
echo 41
