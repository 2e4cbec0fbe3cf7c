#!/bin/bash
# For launches that use torchrun. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: torchrun
# torchrun exits with 1 whatever its workers exited with. So it starts each worker through
# ff_worker, which keeps the exit code.

# Prints the script with which torchrun starts a worker.
ff_print_worker_script() {
  local ff_script
  ff_script=$(
    declare -p ff_record
    declare -f ff_worker ff_start ff_start_copier ff_copy_output ff_read_exit_code \
      ff_yield_to_first_failure ff_fail ff_write_once
    echo "${ff_worker_setup-}"
    echo "ff_worker \"\$@\""
  )
  # torchrun reads its arguments as templates, in which $$ stands for $.
  echo "${ff_script//\$/\$\$}"
}

# Has each worker call these functions before it starts its program.
ff_call_in_workers() { # FUNCTION...
  ff_worker_setup+=$(
    echo
    declare -f "$@"
    [[ ! ${ff_rank_logs-} ]] || declare -p ff_rank_logs
    printf '%s\n' "$@"
  )
}

# Runs one worker. The first worker to fail in an attempt leaves its exit code, rank, node and
# last lines.
ff_worker() { # -u PYTHON_ARGUMENT... | COMMAND...
  local ff_python
  local ff_note=$ff_record.worker.${TORCHELASTIC_RESTART_COUNT:-0}
  if [[ $1 == -u ]]; then
    # Use the Python that runs torchrun, as torchrun itself would.
    read -rd '' ff_python <"/proc/$PPID/cmdline"
    set -- "${PYTHON_EXEC:-$ff_python}" "$@"
  fi
  export ff_is_worker=1
  ff_start "$@"
  trap 'kill -TERM $ff_pid 2>/dev/null' TERM INT HUP QUIT
  ff_read_exit_code
  ff_yield_to_first_failure "$ff_note"
  ((ff_code == 0)) || ff_write_once "$ff_note" "$ff_code $RANK ${SLURMD_NODENAME:-$HOSTNAME}" "$ff_lines"
  exit "$ff_code"
}

# Waits for torchrun. If it failed, fails with the first worker that failed in the last attempt.
ff_wait_for_torchrun() {
  local ff_note
  ff_read_exit_code
  ((ff_code != 0)) || return 0
  ff_note=$(printf '%s\n' "$ff_record".worker.* | sort -V | tail -n 1)
  # torchrun exits with 1 on SIGTERM even if its workers exit with 0. The job counts as cut short.
  [[ -s $ff_note || ! -e $ff_record.stopped ]] || return 0
  [[ -s $ff_note ]] || ff_fail "$ff_code" "ran torchrun, which exited with code $ff_code"
  read -r ff_code RANK SLURMD_NODENAME <"$ff_note"
  ff_lines=$(tail -n +2 "$ff_note")
  ff_fail "$ff_code" "exited with code $ff_code"
}

# Sends SIGUSR1 to the workers among a process's descendants. torchrun does not pass it on.
ff_warn_workers() { # PID
  local ff_child
  for ff_child in $(ff_print_children "$1"); do
    if grep -qsz '^ff_is_worker=' "/proc/$ff_child/environ"; then
      ff_warn_command "$ff_child"
    else
      ff_warn_workers "$ff_child"
    fi
  done
}
