#!/bin/bash
# Inserted outside any function, where the site's files expect to be sourced. Preflight runs it too.

# The module command is a shell function, which the job may not have inherited. OpenHPC's file does
# nothing if SLURM_NODELIST is set.
for ff_init in "${MODULESHOME:-/usr/share/modules}/init/bash" /etc/profile.d/{z00_lmod,lmod,modules}.sh /etc/profile; do
  command -v module >/dev/null && break
  # shellcheck source=/dev/null
  [[ ! -r $ff_init ]] || SLURM_NODELIST='' source "$ff_init" || true
done
