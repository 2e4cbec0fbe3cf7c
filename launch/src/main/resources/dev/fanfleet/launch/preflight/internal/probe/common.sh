#!/bin/bash
# Helpers that are prepended to every built-in probe. A probe reports its results as key=value lines, with "fact".

give_up() { echo "$*" >&2; exit 1; }
have() { [[ -x $(type -P -- "$1") ]]; } # a program, and not a built-in or one of these functions
fact() { printf '%s=%s\n' "$1" "${2//$'\n'/ }"; }

as_root() {
  if ((EUID == 0)); then PATH=$PATH:/usr/sbin:/sbin "$@"; else sudo -n -- "$@"; fi
}

# An empty name stands for the shell's own user.
is_me() { [[ -z $1 || $(id -u -- "$1") == "$EUID" ]]; }
can_be() { is_me "$1" || as_root runuser -u "$1" -- true 2>/dev/null; }
require_to_be() { can_be "$1" || give_up "acting as $1 needs root or passwordless sudo"; }

# runuser opens a PAM session, so the user's limits apply as they do at a login.
as_user() {
  if is_me "$1"; then "${@:2}"; else as_root runuser -u "$1" -- "${@:2}"; fi
}

user_exists() {
  [[ -z $1 ]] || id -u -- "$1" &>/dev/null || { fact unknown-user "$1"; return 1; }
}

report_package_manager() {
  local manager
  for manager in dnf yum zypper apt-get; do
    if have $manager; then fact manager $manager; break; fi
  done
}

# Lists the PCI devices whose "vendor:class" begins with $1. This finds cards even if their driver is missing.
pci_devices() {
  local device vendor class
  for device in /sys/bus/pci/devices/*; do
    [[ -r $device/vendor ]] || continue
    read -r vendor <"$device/vendor"
    read -r class <"$device/class"
    if [[ ${vendor#0x}:${class#0x} == "$1"* ]]; then echo "${device##*/}"; fi
  done
}
