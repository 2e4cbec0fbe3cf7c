#!/bin/bash
# $1 is the user, or empty for the shell's user.

# Prints the value of limit $1 that a new login inherits, as SOFT:HARD. It is that of sshd, or else of process 1.
before_login() {
  local server values
  if ! server=$(pgrep -o -x sshd 2>/dev/null); then
    [[ $1 == nofile ]] && { echo 1024:; return; } # systemd raises this limit only for itself
    server=1
  fi
  values=$(as_root prlimit --pid "$server" "--$1" --raw --noheadings --output SOFT,HARD) || return
  echo "${values// /:}"
}

# $2 and $3 are the limit's names in ulimit and prlimit.
limits() {
  user_exists "$1" || return 0
  require_to_be "$1"
  local start become=()
  if ! is_me "$1"; then
    # PAM sets only the limits that are configured for the user. The others must not be inherited from root.
    start=$(before_login "$3") || exit
    become=(as_root prlimit "--$3=$start" runuser -u "$1" --)
  fi
  # shellcheck disable=SC2016 # expanded by the user's shell
  "${become[@]}" bash -c 'echo "soft=$(ulimit -S "$0")"; echo "hard=$(ulimit -H "$0")"' "$2" || exit
  fact user "${1:-$(id -un)}"
  fact job "${SLURM_JOB_ID-}"
}

identity() {
  user_exists "$1" || return 0
  fact uid "$(id -u ${1:+-- "$1"})"
  fact gid "$(id -g ${1:+-- "$1"})"
  fact user "${1:-$(id -un)}"
  fact group "$(id -gn ${1:+-- "$1"})"
  if name=$1 awk -F: '$1 == ENVIRON["name"] { found = 1 } END { exit !found }' /etc/passwd; then fact local yes; fi
}
