#!/bin/bash
# What the steps that write to a loading volume share.

# Locks and enters the volume, and sets $scratch to a directory that is removed when the script ends.
enter_work() {
  mountpoint -q "$WORK" || fail "the volume is no longer mounted, as after a reboot. Run the load again."
  exec 8>"$WORK.lock"
  flock -w 10 8 || fail "another run of this load is still writing to the volume. Let it finish, or end it."
  cd "$WORK" || exit
  scratch=$(mktemp -d -p /var/tmp "fanfleet-${WORK##*/}.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  export TMPDIR=$scratch
}

# Takes the path of a device, pipe or socket, if one was found.
refuse_special_file() {
  [[ -z $1 ]] || fail "$1 is a device, pipe or socket. A dataset holds only files, folders and links."
}

unpack() {
  tar -x -f - --no-same-owner --no-same-permissions --warning=no-timestamp "$@"
}

# Prints a record for each entry here: its path, "//", and the details that show whether a copy of it is complete.
list_entries() {
  find_data \( -type f \( -perm /111 -printf '%p//f x %s %Ts\0' -o -printf '%p//f - %s %Ts\0' \) -o -printf '%p//%y %l\0' \)
}

paths() {
  sed -z 's#//.*##' | sort -z
}

# Removes what must not stay, given the wanted records in $scratch/wanted. A load or mirror keeps only whole copies of
# wanted entries. A revision that adds keeps all that is not about to be replaced.
remove_stale() {
  list_entries | sort -z >"$scratch/have"
  if [[ $ADDING == true ]]; then
    paths <"$scratch/wanted" >"$scratch/replaced"
    sed -zn '\#^\([^/]\|/[^/]\)*//d $#p' "$scratch/wanted" | sort -z | comm -z -13 - "$scratch/have" | paths |
      comm -z -12 - "$scratch/replaced"
  else
    sort -z "$scratch/wanted" | comm -z -13 - "$scratch/have" | paths
  fi | xargs -0 rm -rf --
  rm -f .fanfleet-manifest .fanfleet-dataset
  sync -f .
}

# Prints the runs of wanted entries that are here, as "first end" by their position in the list, and refuses unless the
# rest fits. The argument is the room that all entries take.
report_present() {
  local needed=$1 record path size index=0 first=0
  while IFS= read -r -d '' record; do
    path=${record%%//*}
    if [[ ! -e $path && ! -L $path ]]; then
      ((first == index)) || echo "$first $index"
      first=$((index + 1))
    elif [[ ${record#"$path"} == //f* ]]; then
      size=${record% *}
      needed=$((needed - (${size##* } + 4095) / 4096 * 4096))
    fi
    index=$((index + 1))
  done <"$scratch/wanted"
  ((first == index)) || echo "$first $index"
  require_room "$needed"
}

is_empty() {
  [[ -z $(find . -mindepth 1 -print -quit) ]]
}

# require_room BYTES
require_room() {
  local needed=$1 free
  free=$(($(stat -f -c '%a * %S' .)))
  ((needed <= free)) || fail "the content needs $(numfmt --to=iec-i --suffix=B "$needed"), and the volume has" \
    "$(numfmt --to=iec-i --suffix=B "$free") free. Delete this dataset, and load it on a larger volume."
}
