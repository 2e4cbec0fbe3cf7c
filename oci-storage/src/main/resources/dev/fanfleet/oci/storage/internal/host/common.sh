#!/bin/bash
set -euo pipefail
shopt -s nullglob inherit_errexit 2>/dev/null || true # bash 4.2 has only the first
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin
umask 022

fail() {
  echo "$*" >&2
  exit 1
}

in_use() {
  echo "$*" >&2
  exit 75
}

# need PROGRAM PACKAGE
need() {
  command -v "$1" >/dev/null || fail "$1 is not installed. Install $2."
}

# Scripts that change this node's mounts take turns.
lock_mounts() {
  mkdir -p /run/fanfleet
  exec 9>/run/fanfleet/lock
  flock -w 120 9 || fail "another mount or unmount has held /run/fanfleet/lock for 2 minutes. Try again when it ends."
}

((EUID == 0)) || fail "this script needs root. Run it with sudo."
