#!/bin/bash
# supervise.sh DIRECTORY ID SECONDS [CONTAINER...]
# Runs DIRECTORY/job.sh until it ends or the input closes, as it does on a cancel and when the JVM dies. Then ends all
# that the job started, with SECONDS between TERM and KILL, and exits with the job's code.

directory=$1 id=$2 grace=$3
shift 3

in_group() { ps -A -o pgid= -o stat= | awk -v group="$job" '$1 == group && $2 !~ /^Z/ { found = 1 } END { exit !found }'; }
# Processes that left the group, as torchrun's workers do, still carry the job's variable.
strays() { grep -lsxzF "ff_job=$id" /proc/[0-9]*/environ | cut -d/ -f3; }
any_left() { in_group || [[ $(strays) ]]; }
signal_strays() { for pid in $(strays); do kill "-$1" "$pid"; done; }
outlast() { while ((SECONDS < deadline)) && "$1"; do sleep 0.05; done; }

set -m # gives the job a process group of its own
ff_job=$id "$BASH" --norc "$directory/job.sh" "$directory" </dev/null &
job=$!
set +m
exec 2>/dev/null
trap 'kill -KILL $job' TERM INT HUP
{ read -r _; kill -KILL $job; } <&0 &
lifeline=$!
wait $job
code=$?
kill -KILL $lifeline
wait $lifeline

deadline=$((SECONDS + grace))
kill -TERM -- -$job
outlast in_group
signal_strays TERM
outlast any_left
deadline=$((SECONDS + 10))
while ((SECONDS < deadline)) && any_left; do
  kill -KILL -- -$job
  signal_strays KILL
  sleep 0.05
done
# A container outlives a client that was killed. The job has noted which client and engine it used.
# shellcheck source=/dev/null
(($# == 0 || code == 0)) || (source "$directory/job.started" && docker rm --force "$@" >/dev/null)
exit $code
