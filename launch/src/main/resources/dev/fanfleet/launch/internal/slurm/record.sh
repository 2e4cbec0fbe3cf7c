#!/bin/bash
# The first argument is a directory for this submission alone, since Slurm may use an id twice.
# A job that was cut short exits with an error, so that Slurm starts no job that depends on its success.
# shellcheck disable=SC2154 # shared with the rest of the script

ff_id=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
export ff_record=${1:-$PWD/.fanfleet}/$ff_id
set --
mkdir -p "${ff_record%/*}"
rm -f "$ff_record".*
ff_write_result() {
  printf 'fanfleet-result 1\nexit %s\nreason %s\nsignal %s\n' "$ff_code" "$ff_why" "$ff_signal" >"$ff_record.result"
}
ff_cut_short() { # REASON
  ff_code=143
  ff_signal=TERM
  ff_why="cut short: $1"
}
ff_finish() { # Slurm forgets a job within minutes, so its end is written down.
  local ff_code=$? ff_preempted ff_state ff_reason
  set +e
  trap '' TERM
  [[ $ff_why ]] && ((ff_code == 0)) && ff_code=1
  [[ -s $ff_record.failure ]] && read -r ff_code ff_why <"$ff_record.failure"
  ((ff_code == 0)) && [[ -e $ff_record.stopped ]] && ff_cut_short "$(<"$ff_record.stopped")"
  ff_write_result # first, since SIGKILL may come before squeue answers
  IFS='|' read -r ff_preempted ff_state ff_reason \
    <<<"$(timeout 10 squeue -h -t all -j "$ff_id" -O 'PreemptTime:|,State:|,Reason:')"
  if [[ $ff_state && $ff_preempted == *[0-9]* ]]; then
    ff_cut_short "pre-empted (PreemptTime=$ff_preempted)"
    ff_write_result
  fi
  [[ $ff_state ]] && echo "slurm $ff_state $ff_reason" >>"$ff_record.result"
  [[ $ff_srun ]] && wait "$ff_srun"
  [[ $ff_holder ]] && ff_release_datasets
  exit "$ff_code"
}
ff_why='the script ended before it started the tasks' ff_signal='' ff_srun='' ff_holder=''
trap ff_finish EXIT
trap 'ff_signal=TERM; exit 143' TERM
