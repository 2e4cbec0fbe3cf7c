#!/bin/bash
# submit.sh SCRIPT BYTES DIRECTORY... -- COMMAND...
# Makes the directories, saves the input as SCRIPT, and runs the command. Exit code 97 means that it did not get that far.
# Slurm remembers the script's path, by which a job is found if the reply is lost.

script=$1 bytes=$2 code=0
shift 2
while [[ $1 != -- ]]; do
  mkdir -p -- "$1" || exit 97
  shift
done
shift
# The script holds the launch's environment, and Slurm keeps a copy of its own.
trap 'code=$?; rm -f -- "$script"; ((code == 0)) || rmdir -- "${script%/*}" 2>/dev/null; exit $code' EXIT
(umask 077 && cat >"$script") || exit 97
# A connection that breaks looks like the end of the input.
(($(wc -c <"$script") == bytes)) || { echo "the script arrived incomplete" >&2; exit 97; }
"$@"
