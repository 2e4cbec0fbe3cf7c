#!/bin/sh
# Runs the bash script on the standard input as root.
[ "$(id -u)" != 0 ] || exec bash -s
if ! command -v sudo >/dev/null; then
  echo "sudo is not installed, and $(id -un) is not root. Install sudo, or connect as root." >&2
  exit 1
fi
if ! refusal=$(sudo -n bash -c : 2>&1 </dev/null); then
  echo "$(id -un) may not run bash through sudo without a password ($refusal)." \
    "Allow it with NOPASSWD in sudoers, or connect as root." >&2
  exit 1
fi
exec sudo -n bash -s
