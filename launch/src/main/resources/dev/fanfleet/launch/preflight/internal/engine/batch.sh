#!/bin/bash
# Runs probes in parallel, and kills those that are still running after $1 seconds.
# Input: the probes' scripts. Output: an empty field; the time; each probe's outcome, output and errors; the time again.
# Every input and output field ends in NUL. Names begin with an underscore so that they do not clash with a probe's.
export LC_ALL=C
_now() { printf '%s\0' "${EPOCHREALTIME:-$(date +%s.%N)}"; }
printf '\0'
_now

# Probes write to files, not pipes: a probe stuck in the kernel cannot be killed, and would keep a pipe open forever.
for _parent in /dev/shm /tmp "${TMPDIR:-/var/tmp}"; do
  _scratch=$(mktemp -d "$_parent/.fanfleet-preflight-XXXXXXXX") || continue
  echo room >"$_scratch/room" && break
  rm -rf "$_scratch"
done
[[ -s $_scratch/room ]] || exit 1
exec 2>/dev/null # hides bash's job control messages

_running=()
_end_probes() {
  ((${#_running[@]})) || return 0
  kill -TERM -- "${_running[@]/#/-}" # TERM first, because sudo forwards it to its command
  sleep 0.2
  kill -KILL -- "${_running[@]/#/-}"
}
_finish() {
  trap '' HUP INT TERM PIPE # a signal often comes twice, to the group and to the process
  [[ ${_alarm-} ]] && kill -KILL -- "-$_alarm"
  _end_probes
  _running=()
  rm -rf "$_scratch"
}
trap _finish EXIT
trap '_finish; trap - EXIT; exit 143' HUP INT TERM PIPE

cat >"$_scratch/probes" || exit 1 # Bash would read a pipe byte by byte
set -m # a process group for each probe
_count=0
while IFS= read -r -d '' _script; do
  (eval "$_script") </dev/null >"$_scratch/$_count.out" 2>"$_scratch/$_count.err" &
  _running[_count++]=$!
done <"$_scratch/probes"
_late=
trap '_late=yes' ALRM
# The alarm repeats, because a signal that arrives just before "wait" would not interrupt it.
(sleep "$1" && while kill -ALRM $$; do sleep 0.2; done) </dev/null &>/dev/null &
_alarm=$!
disown "$_alarm"
set +m

_outcomes=()
for ((_i = 0; _i < _count; _i++)); do
  [[ $_late ]] || wait "${_running[_i]}"
  [[ $_late ]] && trap '' ALRM
  if kill -0 "${_running[_i]}"; then
    _outcomes[_i]=hung
  else
    wait "${_running[_i]}"
    _outcomes[_i]=$?
    unset '_running[_i]'
  fi
done
kill -KILL -- "-$_alarm"
_alarm=
trap '' ALRM
_end_probes
_running=()

for ((_i = 0; _i < _count; _i++)); do
  _out='' _err=''
  IFS= read -r -N 1048577 _out <"$_scratch/$_i.out" && _outcomes[_i]=flood _out=
  [[ ${_outcomes[_i]} == 0 ]] || _err=$(tail -c 4096 "$_scratch/$_i.err")
  printf '%s\0' "${_outcomes[_i]}" "$_out" "$_err"
done
_now
