#!/bin/bash
# The host's side of an upload or a download. The arguments are one of the functions below, a path, and perhaps one more.
set -euo pipefail
shopt -s dotglob nullglob
export LC_ALL=C
unset TAR_OPTIONS
readonly chunk_mebibytes=8

path=$2
case $path in
  \~ | \~/*) path=$HOME${path#\~} ;;
  /*) ;;
  *) path=$PWD/$path ;;
esac

fail() {
  echo "$*" >&2
  exit 1
}

# Prints something if the folder is new.
create_folder() {
  [[ -d $path || (! -e $path && ! -L $path) ]] || fail "$path is not a folder."
  mkdir -pv "$path"
}

# Unpacks the standard input into $stage, a new folder named $2 in $1. So nothing is replaced before all has arrived.
# tar accepts input that stops between two files, so the sender ends with an empty file that is also named $2.
unpack_in() {
  stage=$1/$2
  trap 'rm -rf "$stage"' EXIT
  trap 'exit 143' TERM HUP
  mkdir -m 700 "$stage"
  tar -x -f - -C "$stage" --ignore-zeros --no-same-owner --no-same-permissions --warning=no-timestamp
  [[ -e $stage/$2 ]] || fail "Only a part arrived."
  rm "$stage/$2"
}

receive_file() {
  [[ ! -d $path && $path != */ ]] || fail "$path is a folder. Name the file that is to be written."
  [[ -f $path || ! -e $path ]] || fail "$path is a device, pipe or socket."
  mkdir -p "${path%/*}/"
  unpack_in "${path%/*}" "$1"
  mv -fT "$stage"/* "$path"
}

receive_folder() {
  unpack_in "$path" "$1"
  merge "$stage" "$path"
}

# Moves the content of $1 into $2. mv replaces a link where a file belongs, and refuses one where a folder belongs, so
# it never writes through either.
merge() {
  local from to
  for from in "$1"/*/; do
    from=${from%/}
    to=$2/${from##*/}
    if [[ ! -L $from && ! -L $to && -d $to ]]; then
      merge "$from" "$to"
      rmdir "$from"
    fi
  done
  find "$1" -mindepth 1 -maxdepth 1 -exec mv -f -t "$2" {} +
}

# Removes the stage of a folder or of a file.
remove_stage() {
  rm -rf "${path:?}/$1" "${path%/*}/${1:?}"
}

# Prints the name of a temporary file with the listing. A folder that cannot be read is no error yet, as it may be excluded.
list() {
  [[ -e $path ]] || fail "$path does not exist."
  listing=$(mktemp -t fanfleet-listing-XXXXXX)
  trap 'rm -f "$listing"' EXIT
  trap 'exit 143' TERM HUP
  local details='%m %s %T@ %P\0%l\0'
  find -H "$path" -ignore_readdir_race -type d ! \( -readable -executable \) -printf "X $details" -prune \
    -o -printf "%y $details" >"$listing"
  trap - EXIT
  printf %s "$listing"
}

print_chunk() {
  dd if="$1" bs=1M skip=$(($2 * chunk_mebibytes)) count=$chunk_mebibytes iflag=fullblock status=none
}

read_list() {
  print_chunk "$path" "$1"
}

remove() {
  rm -f "$path"
}

# Sets $files to the names on the standard input. A lone "." is the path itself.
read_names() {
  local name
  files=()
  if [[ -d $path ]]; then cd -P "$path"; fi
  while IFS= read -r -d '' name; do
    if [[ $name == . ]]; then files+=("$path"); else files+=("$name"); fi
  done
}

print_states() {
  find -H "${files[@]}" -maxdepth 0 -printf '\n%s %T@'
}

read_files() {
  read_names
  cat "${files[@]}"
  print_states
}

read_chunk() {
  read_names
  print_chunk "${files[0]}" "$1"
  print_states
}

"$1" "${@:3}"
