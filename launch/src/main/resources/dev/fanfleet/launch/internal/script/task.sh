#!/bin/bash
# Every task outlasts its command, because srun alone would lose the exit code of the first to fail. The command's
# process id and exit code come through a pipe: bash's wait loses the code if a signal arrives at the same moment.
# shellcheck disable=SC2034,SC2154 # shared with the rest of the script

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
