#!/bin/bash
# Slurm warns the job's shell, which tells srun, which tells the tasks.
# shellcheck disable=SC2034,SC2154 # shared with the rest of the script

ff_warned=''
trap 'ff_warned=$SECONDS; [[ -z $ff_srun ]] || kill -USR1 "$ff_srun" || true' USR1
