#!/bin/bash
# Docker is given names only, so that no value shows in a list of processes.

ff_forward() {
  local ff_name
  for ff_name; do
    ff_variables+=(--env "$ff_name")
  done
}
