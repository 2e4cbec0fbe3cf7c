#!/bin/bash
# What a task needs under any launcher. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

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

# Prints the ids of a process's children. Small images have no pgrep.
ff_print_children() { # PID
  grep -lsx "PPid:[[:space:]]*$1" /proc/[0-9]*/status | cut -d / -f 3
}

# Sends SIGUSR1 to a command, and to those of its descendants that handle it, such as a script's
# program. What Python started is spared, since the signal would kill a data loader's workers.
ff_warn_command() { # PID [only-if-handled]
  local ff_child ff_children='' ff_handled
  [[ $(readlink "/proc/$1/exe") =~ /python[^/]*$ ]] || ff_children=$(ff_print_children "$1")
  ff_handled=$(sed -n 's/^SigCgt:.*\(...\)$/\1/p' "/proc/$1/status" 2>/dev/null)
  if (($# == 1 || 0x0$ff_handled & 1 << ($(kill -l USR1) - 1))); then
    kill -USR1 "$1" 2>/dev/null
  fi
  for ff_child in $ff_children; do
    ff_warn_command "$ff_child" only-if-handled
  done
}

# --- Helpers: datasets

# Keeps the directories open in the job's own shell, so that they cannot be unmounted during the
# set-up. One that is missing is left to the tasks' check, since the set-up may yet provide it.
ff_keep_open() { # PATH...
  local ff_path ff_open
  for ff_path; do
    if [[ -d $ff_path && -r $ff_path ]]; then
      exec {ff_open}<"$ff_path"
    fi
  done
}

# Fails unless this node has the dataset. The directory stays open until the task ends, so that
# it cannot be unmounted even while the command has no file open.
ff_require_dataset() { # NAME PATH [MARKER_FILE MARKER_LINE]
  local ff_open
  if [[ -d $2 && -r $2 ]]; then
    exec {ff_open}<"$2"
  fi
  if [[ -z $ff_open || -z $(find "$2/" -mindepth 1 -maxdepth 1 -print -quit 2>/dev/null) ]]; then
    ff_fail 1 "lacks the dataset $1: $2 is missing or empty"
  fi
  if (($# > 2)) && ! grep -qsxF -e "$4" "$3"; then
    ff_fail 1 "lacks the dataset $1: $2 holds something else, according to $3"
  fi
}
