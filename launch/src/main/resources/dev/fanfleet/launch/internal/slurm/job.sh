#!/bin/bash
# What the batch script's own shell needs. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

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

# The job asked for a task for each rank only to get their CPUs. From now on srun starts one task
# on each node.
ff_use_one_task_per_node() {
  export SLURM_NTASKS=$SLURM_JOB_NUM_NODES
  export SLURM_NPROCS=$SLURM_JOB_NUM_NODES
  export SLURM_NTASKS_PER_NODE=1
  export SLURM_TASKS_PER_NODE="1(x$SLURM_JOB_NUM_NODES)"
}

# Sets ff_placement to the options with which srun starts one task for each GPU of each node.
# Left to itself, Slurm may put five tasks beside four GPUs.
ff_place_tasks_by_gpus() {
  ff_probe_tasks --mpi=none | sort -n | awk '{ for (i = 0; i < $3; i++) print $2 }' >"$ff_record.hosts"
  [[ -s $ff_record.hosts ]] || ff_fail 1 'is told of no GPUs in SLURM_GPUS_ON_NODE, which needs Slurm 21.08'
  unset SLURM_NTASKS_PER_NODE
  ff_placement=(--distribution=arbitrary --nodefile="$ff_record.hosts" --overcommit)
  ff_placement+=(--ntasks="$(wc -l <"$ff_record.hosts")")
}

# Prints the seconds that Slurm leaves between SIGTERM and SIGKILL.
ff_print_kill_wait() {
  scontrol show config | awk '$1 == "KillWait" { s = $3 } END { print s ? s : 30 }' || true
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
  ff_started=$(date +%s)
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
  ff_write_last_lines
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

# Keeps the last lines of the task that failed first or, if the set-up failed, those of the log.
ff_write_last_lines() {
  if [[ -s $ff_record.failure ]]; then
    tail -n +2 "$ff_record.failure" >"$ff_record.lines"
  elif [[ ! $ff_srun$ff_signal && -f /proc/$$/fd/2 ]]; then
    tail -c 16384 /proc/$$/fd/2 >"$ff_record.lines"
  fi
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
  local ff_fields=('fanfleet-result 1' "exit $ff_code" "reason $ff_why")
  ff_fields+=("times $ff_started $(date +%s) $(stat -c %Y "${ff_record%/*}/submitted" 2>/dev/null)")
  [[ ! -s $ff_record.lines ]] || ff_fields+=('lines 1')
  printf '%s\n' "${ff_fields[@]}" "signal $ff_signal" >"$ff_record.result"
}

# --- Helpers: the warning before the time limit
# Slurm sends SIGUSR1 to this script. Passed on through srun, it could reach every process of a task
# and kill those that do not handle it. So the tasks get SIGURG, which processes ignore by default,
# and each sends SIGUSR1 to its command.

# From now on, a warning sets ff_warned to the time at which it came.
ff_forward_warning() {
  ff_warned=''
  trap ff_on_warning USR1
}

# The warning may come before srun has started, or after it has exited.
ff_on_warning() {
  ff_warned=${ff_warned:-$SECONDS}
  if [[ $ff_srun ]]; then
    timeout 20 scancel --signal=URG "$ff_id" || kill -USR1 "$ff_srun" || true
  fi
}

# Waits for srun. The warning interrupts bash's wait, so wait again for as long as srun runs.
ff_wait_past_warning() {
  ff_warned='' # one that came during the set-up has reached no task
  until wait "$ff_srun"; do
    kill -0 "$ff_srun" 2>/dev/null || break
  done
  wait "$ff_srun"
}

# Tasks that exit with 0 after a warning have saved their work but not finished it.
ff_time_out_if_warned() {
  if [[ $ff_warned ]]; then
    echo 'warned of its time limit' >"$ff_record.stopped"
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

# --- Helpers: datasets under Pyxis
# Pyxis starts a task inside the container, where it can neither read the host's marker files nor
# keep the host's mount busy. So a second step checks each node's datasets and keeps them open.

# Starts that step, and waits until every node has reported. Exits if a node lacks a dataset.
ff_start_dataset_step() {
  local ff_line ff_script
  local ff_nodes=${SLURM_JOB_NUM_NODES:-1}
  ff_script=$(declare -f "${ff_task_functions[@]}" ff_keep_datasets_open)
  coproc ff_step {
    exec srun --export=ALL --overlap --mpi=none --input=all --kill-on-bad-exit=0 \
      --ntasks="$ff_nodes" --ntasks-per-node=1 bash -c "$ff_script; ff_keep_datasets_open"
  }
  ff_dataset_step=$!
  ff_dataset_step_input=${ff_step[1]}
  ff_clean_up=ff_end_dataset_step
  while ((ff_nodes > 0)); do
    read -r -u "${ff_step[0]}" ff_line
    case $ff_line in
      *'datasets open') ff_nodes=$((ff_nodes - 1)) ;;
      *'datasets missing') exit 1 ;;
    esac
  done
}

# Runs on each node until its input ends. It ignores the signals that tell tasks to save their work.
ff_keep_datasets_open() {
  trap '' TERM USR1 USR2
  trap 'echo datasets missing' EXIT
  ff_check_datasets
  trap - EXIT
  echo datasets open
  read -r _ || true
}

# Closes the step's input, and waits for it to end.
ff_end_dataset_step() {
  exec {ff_dataset_step_input}>&-
  wait "$ff_dataset_step"
}
