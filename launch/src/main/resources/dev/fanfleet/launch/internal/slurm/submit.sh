#!/bin/bash
# submit.sh SCRIPT BYTES DIRECTORY... -- COMMAND...
# Creates the directories, saves the input after its first line as SCRIPT, and runs the command. That line is the job's
# handle, as yet without an id. Exit code 97 means that the command was not run.
# Slurm stores the script's path, by which the job can be found if the reply is lost.

script=$1
marker=${script%/*}/submitted
bytes=$2
shift 2
while [[ $1 != -- ]]; do
  mkdir -p -- "$1" || exit 97
  shift
done
shift

# The script holds the values of the launch's environment, and Slurm keeps its own copy.
remove_script() {
  local code=$?
  rm -f -- "$script"
  ((code == 0)) || { rm -f -- "$marker" && rmdir -- "${script%/*}"; } 2>/dev/null
  exit $code
}
trap remove_script EXIT
IFS= read -r handle || exit 97
(umask 077 && cat >"$script") || exit 97
# A broken connection looks like the end of the input.
if ! (($(wc -c <"$script") == bytes)); then
  echo "the script arrived incomplete" >&2
  exit 97
fi
# Its time tells this job's logs from those of an earlier job with the same id.
printf '%s\n' 'fanfleet-submit 1' "$handle" >"$marker" || exit 97
"$@"
