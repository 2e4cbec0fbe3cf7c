#!/bin/bash
# supervise.sh DIRECTORY ID SECONDS [CONTAINER...]
# Runs DIRECTORY/job.sh until it ends or the input closes, which happens on a cancel and when the JVM dies. Then stops
# every process that the job started, with SECONDS between SIGTERM and SIGKILL, and exits with the job's code.

directory=$1
id=$2
grace=$3
shift 3

# Succeeds if a live process is in the job's process group.
any_in_group() {
  ps -A -o pgid= -o stat= | awk -v group="$job" '$1 == group && $2 !~ /^Z/ { found = 1 } END { exit !found }'
}

# Finds the job's processes by a variable that they inherit, even if they left the group as torchrun's workers do.
job_processes() {
  grep -lsxzF "ff_job=$id" /proc/[0-9]*/environ | cut -d/ -f3
}

any_left() {
  any_in_group || [[ $(job_processes) ]]
}

signal_job_processes() { # SIGNAL
  for pid in $(job_processes); do
    kill "-$1" "$pid"
  done
}

# Waits while the function succeeds, until $deadline at the latest.
wait_while() { # FUNCTION
  while ((SECONDS < deadline)) && "$1"; do
    sleep 0.05
  done
}

set -m # gives the job a process group of its own
ff_job=$id "$BASH" --norc "$directory/job.sh" "$directory" </dev/null &
job=$!
set +m
exec 2>/dev/null
trap 'kill -KILL $job' TERM INT HUP
{
  read -r _
  kill -KILL $job
} <&0 &
input_reader=$!
wait $job
code=$?
kill -KILL $input_reader
wait $input_reader

deadline=$((SECONDS + grace))
kill -TERM -- -$job
wait_while any_in_group
signal_job_processes TERM
wait_while any_left
deadline=$((SECONDS + 10))
while ((SECONDS < deadline)) && any_left; do
  kill -KILL -- -$job
  signal_job_processes KILL
  sleep 0.05
done

# A container keeps running when its docker client is killed. job.started says which client and engine the job used.
if (($# > 0 && code != 0)); then
  # shellcheck source=/dev/null
  (source "$directory/job.started" && docker rm --force "$@" >/dev/null)
fi
exit $code
