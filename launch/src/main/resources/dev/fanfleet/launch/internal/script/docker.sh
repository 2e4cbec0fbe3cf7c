#!/bin/bash
# Docker is given names only, so that no value shows in a list of processes.

ff_forward() {
  local ff_name
  for ff_name; do
    ff_variables+=(--env "$ff_name")
  done
}
ff_require_source() { # PATH: Docker would create it, empty. One that only the engine can see is fine.
  [[ $(LC_ALL=C stat -L -- "$1" 2>&1) != *'No such file or directory' ]] ||
    ff_fail 1 "cannot bind $1 read-only: it does not exist"
}
