#!/bin/bash
# store.sh WORKING_DIRECTORY NAME FUNCTION ARGUMENT...
# Reads and writes a run's files, which are:
#   record     what the runner knows
#   lease.N    the runner's lease. Only the highest N counts, and a new runner creates the next
#   cancelled  the id of the run that is to be cancelled
# Each is written under another name first, so that no reader sees half of it.

set -eo pipefail
runs=$1/.fanfleet/runs
[[ $1 != '~'* ]] || runs=${HOME:?}${runs:1}
name=$2
directory=$runs/$name
new=$directory/.new.$HOSTNAME.$$
shift 2

# Prints the run's name and its record, each followed by a zero byte.
print_record() {
  ls -f -- "$runs/$name" &>/dev/null || true # NFS hides a new file until its directory is listed
  if [[ -e $runs/$name/record ]]; then
    printf '%s\0' "$name"
    cat -- "$runs/$name/record"
    printf '\0'
  elif [[ -d $runs/$name && ! -x $runs/$name ]]; then
    echo "$name belongs to another user" >&2
    return 1
  fi
}

# Prints those of all runs that this user may read.
print_all() {
  local path
  for path in "$runs"/*/record; do
    name=${path%/record}
    name=${name##*/}
    [[ ! -r $path ]] || print_record
  done
}

# Sets number, expiry and holder from the lease that counts.
read_lease() {
  local path
  number=0 expiry=0 holder=''
  for path in "$directory"/lease.[1-9]*; do
    if [[ -e $path ]] && ((${path##*.} > number)); then
      number=${path##*.}
    fi
  done
  ((number == 0)) || read -r _ _ expiry holder <"$directory/lease.$number"
}

# Prints the holder, a text that changes with each renewal, and the id of the cancelled run.
print_state() {
  local cancelled=''
  read_lease
  [[ ! -e $directory/cancelled ]] || read -r _ _ cancelled <"$directory/cancelled"
  printf '%s\n' "$holder" "$number $expiry" "$cancelled"
}

print_live_holder() {
  read_lease
  ((expiry <= $(date +%s))) || echo "$holder"
}

write_new_lease() { # RUNNER SECONDS
  echo "fanfleet-run-lease 1 $(($(date +%s) + $2)) $1" >"$new"
}

# Of two runners that find the lease expired, only one can create the next file.
acquire() { # RUNNER SECONDS
  mkdir -p -- "$runs"
  (umask 077 && mkdir -p -- "$directory")
  read_lease
  if ((expiry <= $(date +%s))); then
    write_new_lease "$1" "$2"
    ln -- "$new" "$directory/lease.$((number + 1))" || [[ -e $directory/lease.$((number + 1)) ]]
    # The previous lease stays, for a reader that has just chosen it.
    rm -f -- "$new" "$directory/lease.$((number - 1))"
  fi
  print_state
}

extend() { # RUNNER SECONDS
  read_lease
  if [[ $holder == "$1" ]]; then
    write_new_lease "$1" "$2"
    mv -- "$new" "$directory/lease.$number"
  fi
}

renew() { # RUNNER SECONDS
  extend "$1" "$2"
  print_state
}

# Replaces the record with the input. A broken connection looks like the input's end, so its size is checked.
write() { # RUNNER SECONDS BYTES
  trap 'rm -f -- "$new.record"' EXIT
  cat >"$new.record"
  if (($(wc -c <"$new.record") != $3)); then
    echo 'the record arrived incomplete' >&2
    return 1
  fi
  sync -- "$new.record"
  extend "$1" "$2"
  [[ $holder != "$1" ]] || mv -- "$new.record" "$directory/record"
  print_state
}

request_cancel() { # RUN_ID
  echo "fanfleet-run-cancel 1 $1" >"$new"
  mv -- "$new" "$directory/cancelled"
}

"$@"
