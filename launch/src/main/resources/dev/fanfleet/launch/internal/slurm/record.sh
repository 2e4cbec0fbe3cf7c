#!/bin/bash
# The first argument is a directory for this submission alone, since Slurm may use an id twice.
# shellcheck disable=SC2154 # shared with the rest of the script

ff_id=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
export ff_record=${1:-$PWD/.fanfleet}/$ff_id
set --; mkdir -p "${ff_record%/*}"; rm -f "$ff_record".*
ff_finish() { # Slurm forgets a job within minutes, so its end is written down.
  local ff_code=$?; set +e; trap '' TERM
  [[ $ff_why ]] && ((ff_code == 0)) && ff_code=1
  [[ -s $ff_record.failure ]] && read -r ff_code ff_why <"$ff_record.failure"
  printf 'fanfleet-result 1\nexit %s\nreason %s\nsignal %s\n' "$ff_code" "$ff_why" "$ff_signal" >"$ff_record.result"
  timeout 10 squeue -h -t all -j "$ff_id" -o 'slurm %T %r' >>"$ff_record.result"
  [[ $ff_srun ]] && wait "$ff_srun"; exit "$ff_code"
}
ff_why='the script ended before it started the tasks' ff_signal='' ff_srun=''
trap ff_finish EXIT; trap 'ff_signal=TERM; exit 143' TERM
