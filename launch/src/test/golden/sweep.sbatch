#!/bin/bash
# Runs:      python train.py
# On:        2 nodes, each with 4 ranks
#
# Written by Fanfleet: first the task, then helper functions, and last the job that starts the tasks.

#SBATCH --job-name=job
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --output=job-%A_%a.out
#SBATCH --array=0-1
#SBATCH --open-mode=append

set -eo pipefail

# --- Task: runs once for each rank

ff_task() {
  ff_export_ranks
  ff_start python train.py "$@"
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
  ff_oom_kills=$(grep -s oom_kill /proc/vmstat)
  ff_start_copier
  exec 200<&0
  exec 202< <(
    trap : TERM USR1 USR2
    (
      sh -c 'echo $PPID'
      exec "$@" <&200 >&211 2>&221 200<&- 201>&- 203<&- 211>&- 221>&- 231>&-
    )
    echo $?
  )
  exec 211>&- 221>&- 231>&-
  read -r ff_pid <&202
}

# Waits for the command, and sets ff_code and ff_lines. If no exit code comes, SIGKILL ended it.
ff_read_exit_code() {
  read -r ff_code <&202
  ff_code=${ff_code:-137}
  LC_ALL=C IFS='' read -rd '' ff_lines <&203
  if ((ff_code == 137)) && [[ $(grep -s oom_kill /proc/vmstat) != "$ff_oom_kills" ]]; then
    ff_lines+=$'\nfanfleet: killed, and the kernel has killed a process for lack of memory'
  fi
  if ((ff_code == 0)) && [[ ${ff_sigterm_lag-} ]]; then
    sleep "$ff_sigterm_lag"
  fi
}

# A rank that lost its connection to another may exit before that one does. So it waits up to five
# seconds for the other to report its failure in FILE.
ff_yield_to_first_failure() { # FILE
  local ff_tick ff_lost='(reset|closed) by (remote )?peer|Connection (was likely )?closed|Broken pipe'
  ff_lost+='|ncclRemoteError|remote process exit'
  ((ff_code != 0 && ff_code != 143 && WORLD_SIZE > 1)) && LC_ALL=C grep -qE "$ff_lost" <<<"$ff_lines" || return 0
  for ((ff_tick = 0; ff_tick < 50; ff_tick++)); do
    [[ -e $1 ]] || sleep 0.1
  done
}

# Waits for the command, and fails the task if the command failed.
ff_wait() {
  ff_read_exit_code
  ff_yield_to_first_failure "$ff_record.failure"
  ((ff_code == 0)) || ff_fail "$ff_code" "exited with code $ff_code"
}

# Ends this task. The first task to fail leaves its exit code, reason and last lines for the job's
# result, because the launcher then stops the others and cannot tell which failed first.
ff_fail() { # CODE REASON
  local ff_message="task ${RANK:+$RANK }on ${SLURMD_NODENAME:-$(uname -n)} $2"
  ff_write_once "$ff_record.failure" "$1 $ff_message" "${ff_lines-}"
  echo "fanfleet: $ff_message" >&2
  exit "$1"
}

# Notes that the task was told to stop, so that the job does not count as a success. The task does
# not fail, since that would kill the other tasks while they save their work.
ff_note_sigterm() {
  ff_write_once "$ff_record.stopped" "task $RANK on ${SLURMD_NODENAME:-$HOSTNAME} got SIGTERM"
}

# Writes the file unless another task has written it already.
ff_write_once() { # FILE LINE [MORE_TEXT]
  (
    set -o noclobber
    printf '%s\n%s' "$2" "${3-}" >"$1"
  ) 2>/dev/null
}

# --- Helpers: the command's output
# Ranks share a log, so each passes its output through a copier that keeps the last lines. It is
# written in Perl, since bash reads a pipe byte by byte and tee cuts lines. Without Perl there is none.

# Opens 211 and 221 as the command's output and error. When 231 is closed, the copier passes on what
# it has and writes the last lines to 203. It goes on for any process that the command left behind.
ff_start_copier() {
  exec 201>&1 211>&1 221>&2 203</dev/null
  if [[ ! -x /usr/bin/perl ]]; then
    [[ ! ${ff_label-}${ff_log-} ]] || ff_fail 1 'needs /usr/bin/perl for rankLabels or rankLogs'
    return 0
  fi
  exec 210< <(:) 220< <(:) 230< <(:) # empty pipes, whose other ends are opened below
  # Programs write to a terminal line by line, so such an output is left alone if possible.
  [[ -t 1 && ! ${ff_label-}${ff_log-} ]] || exec 211>/dev/fd/210
  if [[ /dev/fd/201 -ef /dev/fd/2 ]]; then
    exec 221>&211 # one pipe keeps their order
  else
    exec 221>/dev/fd/220
  fi
  exec 231>/dev/fd/230
  exec 203< <(ff_copy_output 211>&- 221>&- 231>&-)
  exec 210<&- 220<&- 230<&-
}

# Copies 210 to 201 and 220 to 2, in whole lines unless the rest of a line takes over 0.2 seconds.
# Slurm holds back an unfinished line, so there a progress bar's \r then becomes \r\n.
ff_copy_output() {
  trap '' HUP INT QUIT PIPE TERM USR1 USR2
  # shellcheck disable=SC2016 # these are Perl's variables
  exec env -i ff_job="${ff_job-}" /usr/bin/perl -e '
    ($label, $log, $on_slurm) = @ARGV;
    setpgrp;
    open $from{$_}, "<&=", $_ for 210, 220, 230;
    open $to{210}, ">&=", 201;
    open $to{220}, ">&=", 2;
    !$log or open LOG, ">>", $log or warn "fanfleet: cannot write $log: $!\n";
    sub put {
      my ($out, $text) = @_;
      while (length $text) {
        my $count = syswrite $out, $text;
        if ($count) { substr $text, 0, $count, "" } elsif ($! == 11) { select $none, $none, $none, 0.01 } else { last }
      }
    }
    sub pass {
      my ($fd, $count) = @_;
      my $text = substr $held{$fd}, 0, $count, "";
      return unless length $text;
      $last = substr $last . $text, -16384;
      put \*LOG, $text if $log;
      $text =~ s/([^\r\n]*)\r*\n|([^\r\n]+)\r*|\r+/defined $+ ? "$label$+\n" : ""/ge if $label;
      $binary{$fd} ||= $text =~ /[\0-\6]/;
      $in_bar{$fd} = $on_slurm && !$binary{$fd} && $text =~ /\r\z/;
      put $to{$fd}, $_ for $text =~ /.{0,4095}\n|[^\n]+\n?/gs; # a pipe keeps 4096 bytes together
    }
    while (%from || $ended) {
      $ready = "";
      vec($ready, $_, 1) = 1 for keys %from;
      $pause = $ended ? 0 : grep(length $held{$_} && !$label || $in_bar{$_}, 210, 220) ? 0.2 : undef;
      ($found = select $ready, undef, undef, $pause) >= 0 or next;
      for $fd (210, 220) {
        if (vec $ready, $fd, 1) {
          sysread $from{$fd}, $held{$fd}, 1 << 20, length $held{$fd} or delete $from{$fd};
          pass $fd, $+[0] if $held{$fd} =~ /^.*[\r\n]/s;
        }
        if (!$found && $in_bar{$fd}) { put $to{$fd}, "\n"; $in_bar{$fd} = 0 }
        pass $fd, length $held{$fd} if $ended || !$from{$fd} || !$found && !$label || length $held{$fd} > 65535;
      }
      if ($ended) { print $last =~ tr/\0//dr; close STDOUT }
      $ended = vec($ready, 230, 1) && delete $from{230};
    }' "${ff_label-}" "${ff_log-}" "${SLURM_STEP_ID:+1}"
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

# --- Job: runs once, and starts the tasks

# Each task starts in a new shell, which is given these functions as text.
ff_task_functions=(
  ff_task ff_start ff_read_exit_code ff_yield_to_first_failure ff_wait ff_fail ff_note_sigterm
  ff_write_once ff_start_copier ff_copy_output ff_export_ranks ff_handle_signals ff_on_sigterm
)

ff_write_result_on_exit "$@"
set -- # sourced files must not see this script's arguments
ff_empty_logs_on_first_start unique
ff_note_job_started
export LOCAL_WORLD_SIZE=4
ff_export_rendezvous "$(ff_print_rank_zero_node --mpi=none)"
ff_separate_commands
export PYTHONUNBUFFERED=${PYTHONUNBUFFERED-1}
case $SLURM_ARRAY_TASK_ID in
  0) ff_arguments='--lr 0.1' ;;
  1) ff_arguments='--lr 0.01'; export SEED=7 ;;
  *) ff_fail 1 'has an array index that the launch has no element for' ;;
esac

# srun runs in the background, because only then does bash handle a signal at once.
srun --export=ALL --kill-on-bad-exit=1 \
  bash -c "$(declare -f "${ff_task_functions[@]}"); ff_task $ff_arguments" &
ff_note_srun $!
wait "$ff_srun"
