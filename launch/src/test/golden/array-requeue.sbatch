#!/bin/bash
# Runs:      python train.py
# On:        2 nodes, each with 4 ranks
# Directory: /home/me/sweep
#
# Written by Fanfleet: first the task, then helper functions, and last the job that starts the tasks.

#SBATCH --job-name=sweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --time=04:00:00
#SBATCH --chdir=/home/me/sweep
#SBATCH --output=/home/me/sweep/sweep-%A_%a.out
#SBATCH --partition=gpu
#SBATCH --array=0-99%10
#SBATCH --signal=B:USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append

set -eo pipefail

# --- Task: runs once for each rank

ff_task() {
  ff_export_ranks
  ff_start python train.py
  ff_handle_signals
  ff_wait
}

# --- Helpers: running the command
# Tasks report to the job through files whose names start with $ff_record.

# Starts the command in the background and sets ff_pid. Its process id and exit code come through
# a pipe, because bash's wait loses the exit code if a signal arrives at the same moment.
ff_start() { # COMMAND...
  local ff_magic
  if [[ ${ff_own_group-} ]] && hash setsid 2>/dev/null; then
    # setsid would run a script that has no #! line with sh, and not with bash.
    read -rn 2 ff_magic 2>/dev/null <"$(type -P -- "$1")"
    [[ ${ff_magic-} == '#!' || ${ff_magic-} == $'\177E' ]] || set -- "$BASH" -c "exec \"\$@\"" bash "$@"
    set -- setsid "$@"
  fi
  exec 200<&0 201>&1
  exec 202< <(
    trap : TERM USR1 USR2
    (
      sh -c 'echo $PPID'
      exec "$@" <&200 >&201 200<&- 201>&-
    )
    echo $?
  )
  read -r ff_pid <&202
}

# Waits for the command and sets ff_code. If no exit code comes, it was killed with SIGKILL.
ff_read_exit_code() {
  read -r ff_code <&202
  ff_code=${ff_code:-137}
  if ((ff_code == 0)) && [[ ${ff_sigterm_lag-} ]]; then
    sleep "$ff_sigterm_lag"
  fi
}

# Waits for the command, and fails the task if the command failed.
ff_wait() {
  ff_read_exit_code
  ((ff_code == 0)) || ff_fail "$ff_code" "exited with code $ff_code"
}

# Ends this task. The first task to fail leaves its exit code and reason for the job's result,
# because the launcher then stops the others and cannot tell which failed first.
ff_fail() { # CODE REASON
  local ff_message="task ${RANK:+$RANK }on ${SLURMD_NODENAME:-$(uname -n)} $2"
  ff_write_once "$ff_record.failure" "$1 $ff_message"
  echo "fanfleet: $ff_message" >&2
  exit "$1"
}

# Notes that the task was told to stop, so that the job does not count as a success. The task does
# not fail, since that would kill the other tasks while they save their work.
ff_note_sigterm() {
  ff_write_once "$ff_record.stopped" "task $RANK on ${SLURMD_NODENAME:-$HOSTNAME} got SIGTERM"
}

# Writes the file unless another task has written it already.
ff_write_once() { # FILE LINE
  (
    set -o noclobber
    echo "$2" >"$1"
  ) 2>/dev/null
}

# --- Helpers: a task under Slurm

# Exports Slurm's numbers under the names that PyTorch and other frameworks read.
ff_export_ranks() {
  export RANK=$SLURM_PROCID
  export LOCAL_RANK=$SLURM_LOCALID
  export NODE_RANK=$SLURM_NODEID
  export WORLD_SIZE=$SLURM_NTASKS
}

# Passes signals on to the command. With cgroups, Slurm signals only the task's own shell. Without
# them it signals the command first, so after an exit with 0 this shell waits for a late SIGTERM.
ff_handle_signals() {
  ff_sigterm_lag=0.5
  trap ff_on_sigterm TERM
  trap 'kill -USR1 $ff_pid' USR1
  trap 'kill -USR2 $ff_pid' USR2
}

# Asks the command to stop. The task goes on waiting for it.
ff_on_sigterm() {
  kill -TERM "$ff_pid" 2>/dev/null
  ff_note_sigterm
}

# --- Helpers: the job under Slurm

# Exports the address at which the ranks meet: HOST, or the first node if that is empty, and a port
# that depends on the job. The ports lie below PyTorch's default and those that the kernel assigns.
ff_export_rendezvous() { # HOST
  MASTER_ADDR=$(scontrol show hostnames "${1:-$SLURM_JOB_NODELIST}" | sed -n 1p)
  export MASTER_ADDR
  export MASTER_PORT=$((20000 + SLURM_JOB_ID % 9500))
}

# Rank 0 need not be on the first node, so a short step with the tasks' placement finds it.
ff_print_rank_zero_node() { # SRUN_OPTION...
  ff_probe_tasks "$@" | awk '$1 == 0 { print $2 }'
}

# Runs a step, and prints each task's rank, its node, and the number of GPUs there.
ff_probe_tasks() { # SRUN_OPTION...
  srun --export=ALL "$@" sh -c "echo ff_probe \$SLURM_PROCID \$SLURMD_NODENAME \$SLURM_GPUS_ON_NODE" </dev/null |
    sed -n 's/.*ff_probe //p'
}

# Gives each command a process group of its own, so that a "kill 0" with which it cleans up stays
# inside it. Not where Slurm finds a job's processes by their group, and so would lose them.
ff_separate_commands() {
  export ff_own_group=''
  if [[ $(scontrol show config) =~ proctrack/(cgroup|linuxproc) ]]; then
    ff_own_group=1
  fi
}

# Notes that the set-up is over and the tasks are starting.
ff_note_srun() { # PID
  ff_srun=$1
  ff_why=''
}

# --- Helpers: the job's result file
# Slurm forgets a job minutes after its end, so the script writes down how it ended.

# Sets ff_record and the exit traps. ff_why holds the reason for the result file. Fanfleet passes a
# new DIRECTORY for each submission, because Slurm reuses job ids.
ff_write_result_on_exit() { # [DIRECTORY]
  ff_id=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
  export ff_record=${1:-$PWD/.fanfleet}/$ff_id
  mkdir -p "${ff_record%/*}"
  rm -f "$ff_record".*
  ff_why='the script ended before it started the tasks'
  ff_signal=''
  ff_srun=''
  trap ff_finish EXIT
  trap ff_exit_on_sigterm TERM
}

# Prints when the job was pre-empted, its state and its reason. It asks twice if SIGTERM ends squeue:
# Slurm signals the tasks first, so its signal to this script can come after they have exited.
ff_print_slurm_state() {
  for _ in 1 2; do
    timeout 10 squeue -h -t all -j "$ff_id" -O 'PreemptTime:|,State:|,Reason:'
    (($? == 143)) || break
  done
}

# Slurm sends SIGTERM on a cancel, a pre-emption and the time limit.
ff_exit_on_sigterm() {
  ff_signal=TERM
  exit 143
}

# Empties the logs of an earlier job's output. Slurm does not, because it appends for the sake of a
# requeued job. "unique" means that their names have the job's id. Such a log is kept if it was
# created after the submission, since its text then comes from the site's prolog.
ff_empty_logs_on_first_start() { # unique|shared
  local ff_log ff_submitted
  [[ ! $SLURM_RESTART_COUNT || ! -e $ff_record-started ]] || return 0
  ff_submitted=$(stat -c %.9Y "${ff_record%/*}/submitted" 2>/dev/null) || set --
  for ff_log in /proc/$$/fd/{1,2}; do
    [[ -f $ff_log ]] || continue
    [[ $1 == unique && $(stat -L -c %.9W "$ff_log") > $ff_submitted ]] || : >"$ff_log"
  done
}

# From now on the logs are this job's.
ff_note_job_started() {
  echo 'fanfleet-start 1' >"$ff_record-started"
}

# Runs when the script exits. Works out the job's exit code, and writes the result file.
ff_finish() {
  local ff_code=$? ff_preempted ff_state ff_reason ff_resume=''
  set +e
  trap '' TERM
  if [[ -s $ff_record.failure ]]; then
    read -r ff_code ff_why <"$ff_record.failure"
  elif ((ff_code == 0)) && [[ $ff_why ]]; then
    ff_code=1
  elif ((ff_code == 0)) && [[ -e $ff_record.stopped ]]; then
    ff_mark_cut_short "$(<"$ff_record.stopped")"
  fi
  # Write the file before asking squeue, since SIGKILL may come before the answer.
  ff_write_result
  IFS='|' read -r ff_preempted ff_state ff_reason \
    <<<"$(ff_print_slurm_state)"
  if [[ $ff_state && $ff_preempted == *[0-9]* ]]; then
    ff_note_preemption
    ff_write_result
  fi
  [[ $ff_state ]] && echo "slurm $ff_state $ff_reason" >>"$ff_record.result"
  [[ $ff_srun ]] && wait "$ff_srun"
  [[ ${ff_clean_up-} ]] && "$ff_clean_up"
  [[ $ff_resume ]] && scontrol requeue "$ff_id"
  exit "$ff_code"
}

# Counts a pre-empted job as cut short. But if a task failed within the grace time, while the job is
# still RUNNING, it could not save its work and the job has failed. Dying of SIGTERM is no failure.
ff_note_preemption() {
  if [[ $ff_state == RUNNING && -s $ff_record.failure ]] && ((ff_code != 143)); then
    ff_why+=', after the job was pre-empted'
    return
  fi
  ff_mark_cut_short "pre-empted (PreemptTime=$ff_preempted)"
  if [[ $ff_state == RUNNING ]] && ff_must_requeue_itself; then
    ff_resume=1
  fi
}

# Succeeds if the PreemptMode of the partition or QOS is REQUEUE and Slurm is older than 24.05, which
# requeues only a job that outlasts its grace time. Newer versions requeue the job themselves.
ff_must_requeue_itself() {
  local ff_config ff_mode
  ff_config=$(scontrol show config)
  [[ $ff_config =~ SLURM_VERSION\ *=\ ([0-9]+) ]] && ((BASH_REMATCH[1] < 24)) || return 1
  if [[ $ff_config == *preempt/qos* ]]; then
    ff_mode=$(timeout 10 sacctmgr -nP show qos "$SLURM_JOB_QOS" format=PreemptMode)
    [[ ${ff_mode:-cluster} != cluster ]] || ff_mode=$(grep '^PreemptMode' <<<"$ff_config")
  else
    ff_mode=$(scontrol show partition "$SLURM_JOB_PARTITION" | grep -o 'PreemptMode=[^ ]*')
  fi
  [[ ${ff_mode^^} == *REQUEUE* ]]
}

# A job that was stopped early exits with an error, so that Slurm starts no afterok job after it.
ff_mark_cut_short() { # REASON
  ff_code=143
  ff_signal=TERM
  ff_why="cut short: $1"
}

# Writes version 1 of the result file's format.
ff_write_result() {
  printf '%s\n' 'fanfleet-result 1' "exit $ff_code" "reason $ff_why" "signal $ff_signal" >"$ff_record.result"
}

# --- Helpers: the warning before the time limit
# Slurm sends SIGUSR1 to this script, which passes it to srun, which passes it to the tasks.

# From now on, a warning sets ff_warned to the time at which it came.
ff_forward_warning() {
  ff_warned=''
  trap ff_on_warning USR1
}

# The warning may come before srun has started, or after it has exited.
ff_on_warning() {
  ff_warned=$SECONDS
  if [[ $ff_srun ]]; then
    kill -USR1 "$ff_srun" || true
  fi
}

# The script counts its requeues in a file, because SLURM_RESTART_COUNT also counts node failures
# and pre-emptions. On a first start, such a file belongs to an earlier job with the same id.
ff_reset_requeue_count() {
  [[ $SLURM_RESTART_COUNT ]] || rm -f "$ff_record-requeues"
}

# Waits for srun. After a warning, tasks that exit have saved their work but not finished it.
ff_wait_or_requeue() { # TIMES SECONDS
  [[ $ff_warned ]] || wait "$ff_srun" || true
  if [[ $ff_warned ]]; then
    ff_requeue "$1" "$2"
  fi
  wait "$ff_srun"
}

# Gives the tasks SECONDS to exit, and requeues the job unless it has done so TIMES times already.
ff_requeue() { # TIMES SECONDS
  while kill -0 "$ff_srun" 2>/dev/null && ((SECONDS < ff_warned + $2)); do
    sleep 0.2
  done
  ff_why="warned of its time limit, and already requeued $1 time(s)"
  touch "$ff_record-requeues"
  if (($(wc -l <"$ff_record-requeues") < $1)); then
    ff_why='warned of its time limit, and not started again'
    echo 'fanfleet-requeue 1' >>"$ff_record-requeues"
    scontrol requeue "$ff_id"
  fi
  exit 1
}

# --- Job: runs once, and starts the tasks

# Each task starts in a new shell, which is given these functions as text.
ff_task_functions=(
  ff_task ff_start ff_read_exit_code ff_wait ff_fail ff_note_sigterm ff_write_once ff_export_ranks
  ff_handle_signals ff_on_sigterm
)

cd /home/me/sweep
ff_write_result_on_exit "$@"
set -- # sourced files must not see this script's arguments
ff_forward_warning
ff_empty_logs_on_first_start unique
ff_note_job_started
ff_reset_requeue_count
export LOCAL_WORLD_SIZE=4
ff_export_rendezvous "$(ff_print_rank_zero_node --mpi=none)"
ff_separate_commands

# The module command is a shell function, which the job may not have inherited. OpenHPC's file does
# nothing if SLURM_NODELIST is set.
for ff_init in "${MODULESHOME:-/usr/share/modules}/init/bash" /etc/profile.d/{z00_lmod,lmod,modules}.sh /etc/profile; do
  command -v module >/dev/null && break
  # shellcheck source=/dev/null
  [[ ! -r $ff_init ]] || SLURM_NODELIST='' source "$ff_init" || true
done
module load cuda/12.4
export NCCL_DEBUG=INFO

# The launch's own set-up lines.
ulimit -n 65536

# srun runs in the background, because only then does bash handle a signal at once.
srun --export=ALL --kill-on-bad-exit=1 \
  bash -c "$(declare -f "${ff_task_functions[@]}"); ff_task" &
ff_note_srun $!
ff_wait_or_requeue 6 450
