#!/bin/bash
# $1 is the directory.

stem=.fanfleet-preflight-

# Reports a missing directory. "Permission denied" ends the probe instead, since the directory may exist.
exists() {
  local output
  if output=$(stat -L -c %F -- "$1" 2>&1); then
    [[ $output == directory ]] && return
    fact absent 'not a directory'
  elif [[ $output == *'No such file'* ]]; then
    fact absent missing
    report_unmounted_fstab_entry "$1"
  elif [[ $output == *'Not a directory'* ]]; then
    fact absent 'not a directory'
  else
    give_up "$output"
  fi
  return 1
}

# Runs a command as the shell's user, or else as the directory's owner: NFS may squash root, or we may only have sudo.
with_access() {
  local owner
  "${@:2}" 2>/dev/null && return
  owner=$(stat -L -c %U -- "$1") || return
  if can_be "$owner"; then as_user "$owner" "${@:2}"; else "${@:2}"; fi
}

# Leaves out probe files, which another check may be using at this moment.
report_first_entry() {
  local entry
  entry=$(with_access "$1" find "$1/" -mindepth 1 -maxdepth 1 ! -name "$stem*" ! -name lost+found -printf '/%f' -quit) || exit
  fact entry "$entry"
}

# The nearest entry in /etc/fstab at or above the directory, if it is not mounted.
report_unmounted_fstab_entry() {
  local path=${1%/}
  while [[ $path ]]; do
    if findmnt --fstab -n -l -o TARGET 2>/dev/null | grep -qxF -- "$path"; then
      mountpoint -q -- "$path" && return
      fact unmounted "$path"
      [[ ! -e $path ]] || fact covered "$(find "$path/" -xdev ! -type d ! -name "$stem*" -print -quit 2>&1)"
      return 0
    fi
    path=${path%/*}
  done
}

attributes() {
  exists "$1" || return 0
  stat -L --printf 'mode=%a\nowner=%U\nuid=%u\n' -- "$1"
}

free_space() {
  exists "$1" || return 0
  stat -f --printf 'blocks=%a\nblock-size=%S\n' -- "$1"
}

contents() {
  exists "$1" || return 0
  report_first_entry "$1"
}

# $2 is the user, or empty for the shell's user.
writable() {
  local output
  fact user "${2:-$EUID}"
  user_exists "$2" && exists "$1" || return 0
  require_to_be "$2"
  # shellcheck disable=SC2016 # expanded by the user's shell
  if output=$(as_user "$2" bash -c 'file=$(mktemp "$0XXXXXXXX") || exit; trap "rm -f -- \"\$file\"" EXIT; echo probe >"$file"' \
    "$1/$stem" 2>&1); then
    fact allowed yes
  else
    fact refusal "${output##*: }"
  fi
}

readable() {
  user_exists "$2" && exists "$1" || return 0
  require_to_be "$2"
  if as_user "$2" test -r "$1" -a -x "$1"; then fact allowed yes; else fact refusal 'Permission denied'; fi
}

# $2 and $3 are the marker file and its line, if there are any.
dataset() {
  local options
  exists "$1" || return 0
  [[ -r $1 && -x $1 ]] || give_up "cannot read $1"
  report_first_entry "$1"
  if (($# == 3)); then
    [[ ! -e $2 || -r $2 ]] || give_up "cannot read $2"
    grep -qsxF -e "$3" -- "$2" || fact unmarked yes
  fi
  options=$(findmnt -n -o OPTIONS --target "$1" 2>/dev/null)
  fact options "${options##*$'\n'}" # the last of several mounts at one place is the one in use
}

# $2 is the run's token and $3 this host's number.
write_token() {
  local output
  exists "$1" || return 0
  report_unmounted_fstab_entry "$1"
  # shellcheck disable=SC2016 # expanded by the inner shell
  output=$(with_access "$1" sh -c 'umask 022; set -C; echo "$1" >"$0"' "$1/$stem$2-$3" "$2" 2>&1) ||
    give_up "cannot write a probe file: ${output##*: }"
}

# Lists every host's file, and reads those of the hosts numbered $3 onwards.
read_tokens() {
  local names number
  names=$(with_access "$1" find "$1/" -mindepth 1 -maxdepth 1 -name "$stem$2-*" -printf '%f ') || exit
  fact seen "${names//"$stem$2-"/}"
  for number in "${@:3}"; do
    [[ " $names" == *" $stem$2-$number "* ]] || continue
    [[ $(with_access "$1" cat -- "$1/$stem$2-$number" 2>/dev/null) == "$2" ]] || fact unreadable "$number"
  done
}

# $3 is this host's number, or * for all.
remove_tokens() {
  [[ -d $1 ]] || return 0
  # shellcheck disable=SC2016 # expanded by the inner shell
  with_access "$1" sh -c 'rm -f -- "$0"$1' "$1/$stem$2-" "$3"
}
