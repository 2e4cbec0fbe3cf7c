#!/bin/bash
#SBATCH --job-name=job
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --output=job-%j.out
#SBATCH --open-mode=append
set -eo pipefail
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

ff_fail() { # The first task to fail leaves its exit code and the reason.
  set -- "$1" "task ${RANK:+$RANK }on ${SLURMD_NODENAME:-$(uname -n)} $2"
  (set -o noclobber && echo "$1 $2" >"$ff_record.failure") 2>/dev/null
  echo "fanfleet: $2" >&2; exit "$1"
}
ff_note_stop() { # The task does not fail, since that would end the others while they save their work.
  (set -o noclobber && echo "task $RANK on ${SLURMD_NODENAME:-$HOSTNAME} got SIGTERM" >"$ff_record.stopped") 2>/dev/null
}
ff_start() {
  exec 200<&0 201>&1
  exec 202< <(trap : TERM USR1 USR2; (sh -c 'echo $PPID'; exec "$@" <&200 >&201 200<&- 201>&-); echo $?)
  read -r ff_pid <&202
}
ff_wait() { read -r ff_code <&202; ((${ff_code:=137} == 0)) || ff_fail "$ff_code" "exited with code $ff_code"; }
ff_task() {
  export RANK=$SLURM_PROCID LOCAL_RANK=$SLURM_LOCALID NODE_RANK=$SLURM_NODEID WORLD_SIZE=$SLURM_NTASKS
  ff_start python train.py
  trap 'kill -TERM $ff_pid; ff_note_stop' TERM; trap 'kill -USR1 $ff_pid' USR1; trap 'kill -USR2 $ff_pid' USR2
  ff_wait
}

MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
export MASTER_ADDR MASTER_PORT=$((20000 + SLURM_JOB_ID % 9500)) LOCAL_WORLD_SIZE=4
srun --export=ALL --kill-on-bad-exit=1 bash -c "$(declare -f ff_fail ff_note_stop ff_start ff_wait ff_task); ff_task" &
ff_srun=$! ff_why=''
wait "$ff_srun"
