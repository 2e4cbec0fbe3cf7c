#!/bin/bash
# $1 is the user, or empty for the shell's own.

limits() {
  user_exists "$1" || return 0
  require_to_be "$1"
  local values
  # shellcheck disable=SC2016 # expanded by the user's shell
  values=$(as_user "$1" bash -c 'echo "soft=$(ulimit -S "$0")"; echo "hard=$(ulimit -H "$0")"' "$2") || exit
  echo "$values"
  fact user "${1:-$(id -un)}"
  fact job "${SLURM_JOB_ID-}"
}

identity() {
  user_exists "$1" || return 0
  fact uid "$(id -u ${1:+-- "$1"})"
  fact gid "$(id -g ${1:+-- "$1"})"
  fact user "${1:-$(id -un)}"
  fact group "$(id -gn ${1:+-- "$1"})"
}
