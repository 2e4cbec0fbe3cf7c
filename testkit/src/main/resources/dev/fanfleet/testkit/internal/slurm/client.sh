#!/bin/bash
# client.sh, installed under the name of each of Slurm's commands
# Passes the call to CommandServer.java, and prints its answer. Each field ends with a NUL.

set -e
read -r port token <"${0%/*}/server"
input=''
[[ ${0##*/} != sbatch ]] || IFS='' read -rd '' input || true
exec 3<>"/dev/tcp/127.0.0.1/$port"
printf '%s\0' "$token" "${0##*/}" "$PWD" "$input" "$#" "$@" >&3
{
  read -rd '' code
  LC_ALL=C IFS='' read -rd '' output
  LC_ALL=C IFS='' read -rd '' error
} <&3
printf '%s' "$output"
printf '%s' "$error" >&2
exit "$code"
