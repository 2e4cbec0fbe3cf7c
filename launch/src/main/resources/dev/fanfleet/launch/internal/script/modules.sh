#!/bin/bash
# The module command is a shell function, and functions do not survive the way from Java to the job.

for ff_init in "${MODULESHOME:-/usr/share/modules}/init/bash" /etc/profile.d/{z00_lmod,lmod,modules}.sh /etc/profile; do
  command -v module >/dev/null && break
  # shellcheck source=/dev/null
  [[ ! -r $ff_init ]] || source "$ff_init" || true
done
