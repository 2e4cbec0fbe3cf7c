#!/bin/bash
operating_system() {
  local release
  release=$(cat /etc/os-release 2>/dev/null || cat /usr/lib/os-release) || exit
  echo "${release//[\"\']/}"
}

summary() {
  local kernel
  kernel=$(uname -rm) || exit
  # shellcheck disable=SC1091 # the host's file
  . /etc/os-release || . /usr/lib/os-release || exit
  echo "$ID $VERSION_ID, $kernel"
}

programs() {
  local program
  for program; do
    have "$program" || fact missing "$program"
  done
  report_package_manager
}

privileges() {
  if ((EUID == 0)); then
    fact way root
  elif sudo -n true 2>/dev/null; then
    fact way 'passwordless sudo'
  fi
}

kernel_headers() {
  local kernel
  kernel=$(uname -r) || exit
  fact kernel "$kernel"
  if [[ -e /lib/modules/$kernel/build/Makefile || -e /usr/src/kernels/$kernel/Makefile ]]; then fact installed yes; fi
  report_package_manager
}

kernel_setting() {
  local value
  value=$(cat "/proc/sys/$1") || exit
  fact value "$value"
}
