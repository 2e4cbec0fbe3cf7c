#!/bin/bash
# Runs:      python train.py
# On:        1 node with 2 ranks and 2 NVIDIA devices
# Container: pytorch/pytorch (docker)
#
# Written by Fanfleet: first the task, then helper functions, and last the job that starts the tasks.

# shellcheck disable=SC2034,SC2154 # ff_job and ff_rank are inherited, and ff_pid may be unused

set -eo pipefail

# --- Task: runs once for each rank

ff_task() {
  ff_export_ranks
  ff_find_devices 2
  export CUDA_DEVICE_ORDER=PCI_BUS_ID
  ff_export_devices CUDA_VISIBLE_DEVICES "$LOCAL_RANK" 1
  ff_forward_to_docker \
    RANK LOCAL_RANK NODE_RANK WORLD_SIZE LOCAL_WORLD_SIZE CUDA_DEVICE_ORDER CUDA_VISIBLE_DEVICES \
    MASTER_ADDR MASTER_PORT PYTHONUNBUFFERED "${!SLURM_@}" "${!PMIX_@}" "${!PMI_@}" "${!OMPI_@}" \
    "${!NCCL_@}" "${!UCX_@}" "${!FI_@}" "${!FANFLEET_ATTEMPT@}" "${!CUDA_@}" "${!HABANA_@}"
  ff_start docker run --rm --init --name "$ff_job-$RANK" --network host --ipc host \
    --user "$UID:$(id -g)" --workdir "$PWD" "${ff_docker_variables[@]}" \
    --gpus "\"device=$ff_granted\"" --entrypoint '' \
    --volume "$PWD:$PWD" \
    pytorch/pytorch \
    python train.py
  ff_handle_signals
  ff_wait_pinned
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

# Waits for the command, and fails the task if the command failed. The task sees only its own GPUs,
# which breaks many programs from a node's second rank on, so the reason then has a hint.
ff_wait_pinned() {
  local ff_hint=''
  ff_read_exit_code
  ff_yield_to_first_failure "$ff_record.failure"
  if ((LOCAL_RANK > 0 && ff_code < 128)); then
    ff_hint='. It saw only its own GPUs, numbered from 0. If the program takes device LOCAL_RANK,'
    ff_hint+=' as Lightning and DeepSpeed do, set pinDevices(false)'
  fi
  ((ff_code == 0)) || ff_fail "$ff_code" "exited with code $ff_code$ff_hint"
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

# --- Helpers: choosing devices
# A task chooses only from $ff_granted, the list of devices that the job was granted on its node.

# Exports COUNT of the granted devices, starting at position FIRST.
ff_export_devices() { # VARIABLE FIRST COUNT
  ff_pick "$ff_granted" "$2" "$3"
  export "$1=$ff_picked"
}

# Sets ff_picked to COUNT entries of a comma-separated list, starting at position FIRST.
ff_pick() { # LIST FIRST COUNT
  local IFS=, ff_all
  read -ra ff_all <<<"$1"
  ((${#ff_all[@]} >= $2 + $3)) || ff_fail 1 "was granted too few devices: '$1'"
  ff_picked="${ff_all[*]:$2:$3}"
}

# --- Helpers: the container

# Collects an --env option for each variable. Only names are given, so that ps shows no value.
ff_forward_to_docker() { # NAME...
  local ff_name
  for ff_name; do
    ff_docker_variables+=(--env "$ff_name")
  done
}

# --- Helpers: a task on this machine

# Works out the task's place from $ff_rank, its number in the job.
ff_export_ranks() {
  export RANK=$ff_rank
  export LOCAL_RANK=$((ff_rank % ff_tasks_per_node))
  export NODE_RANK=$((ff_rank / ff_tasks_per_node))
}

# Sets ff_granted to the devices that were leased for this task's node.
ff_find_devices() { # COUNT
  local ff_nodes
  IFS=';' read -ra ff_nodes <<<"$ff_leased_devices"
  ff_granted=${ff_nodes[NODE_RANK]}
}

# The supervisor signals the whole process group, so nothing has to be passed on to the command.
ff_handle_signals() {
  trap ff_on_sigterm TERM
}

# The task goes on waiting for its command.
ff_on_sigterm() {
  ff_note_sigterm
}

# --- Helpers: the job on this machine

# Deletes this script, which holds the values of the launch's environment.
ff_begin_job() { # TEMPORARY_DIRECTORY
  rm "$0"
  export ff_record=$1/job
}

# Exports the address at which the ranks meet, and how many tasks there are.
ff_export_world() { # PORT TASKS TASKS_PER_NODE
  export MASTER_ADDR=127.0.0.1
  export MASTER_PORT=$1
  export WORLD_SIZE=$2
  export LOCAL_WORLD_SIZE=$3
  export ff_tasks_per_node=$3
}

# Notes that the set-up is over. The supervisor needs these variables to remove Docker containers.
ff_note_start() {
  declare -p PATH "${!DOCKER_@}" >"$ff_record.started"
}

# Starts the tasks and waits for them, as srun would. Exits as soon as one fails; the supervisor
# then stops the others.
ff_run_tasks() { # COUNT SCRIPT
  local ff_index ff_pids=()
  for ((ff_index = 0; ff_index < $1; ff_index++)); do
    (
      trap - INT QUIT # bash ignores these in background jobs
      ff_rank=$ff_index exec "$BASH" --norc -c "$2"
    ) &
    ff_pids+=($!)
  done
  while ((${#ff_pids[@]})); do
    sleep 0.1
    for ff_index in "${!ff_pids[@]}"; do
      kill -0 "${ff_pids[ff_index]}" 2>/dev/null && continue
      wait "${ff_pids[ff_index]}" || exit
      unset 'ff_pids[ff_index]'
    done
  done
}

# --- Job: runs once, and starts the tasks

# Each task starts in a new shell, which is given these functions as text.
ff_task_functions=(
  ff_task ff_start ff_read_exit_code ff_yield_to_first_failure ff_wait_pinned ff_fail
  ff_note_sigterm ff_write_once ff_start_copier ff_copy_output ff_export_devices ff_pick
  ff_forward_to_docker ff_export_ranks ff_find_devices ff_handle_signals ff_on_sigterm
)

ff_begin_job "$1"
set -- # sourced files must not see this script's arguments
cd /home/me/run
exec >/home/me/run/train.out 2>&1
ff_export_world 29400 2 2
export ff_leased_devices=0,1
export ff_leased_indices=0,1
export PYTHONUNBUFFERED=${PYTHONUNBUFFERED-1}

ff_note_start
ff_run_tasks 2 "$(declare -f "${ff_task_functions[@]}"); ff_task"
