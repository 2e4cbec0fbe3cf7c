#!/bin/bash
# Copies a bucket into the volume with rclone, and prints its bytes twice. Meanwhile $PROGRESS_FILE has "done total".
declare scratch # set by enter_work

# The filters keep Fanfleet's own files out, which a bucket that was filled from a mounted dataset has.
rclone_on_data() {
  rclone "$@" --exclude /.fanfleet-manifest --exclude /.fanfleet-dataset --skip-links --use-server-modtime </dev/null
}

# Prints each file's path and size, with a tab between. rclone shows control characters in names as symbols.
list() {
  rclone_on_data lsf -R --files-only --format ps --separator $'\t' --low-level-retries 5 --contimeout 20s "$1" | sort
}

list_bucket() {
  local said
  list "$1" >"$scratch/wanted" 2>"$scratch/error" || {
    said=$(tail -n 1 "$scratch/error" | sed -E 's/^[0-9/]+ [0-9:]+ //')
    case $said in
      *'directory not found'*) fail "there is no such bucket or prefix, or it may not be read. Check the names and the region." ;;
      *[Cc]'ode: 40'[13]*) fail "access was refused ($said). Check the keys, or the policy for the loader's dynamic group." ;;
      *) fail "it could not be listed ($said). Check its names, and that the loader may reach and read it." ;;
    esac
  }
  [[ -s $scratch/wanted ]] || fail "there is no object under this prefix. Name a folder that holds some."
}

# rclone writes in place, and so would write through a link that a revision's source has at an object's name or above it.
remove_links_in_the_way() {
  if [[ $ADDING == true ]]; then
    find_data \( -type l -o -type f -links +1 \) -printf '%P\0' | sort -z >"$scratch/links"
    [[ -s $scratch/links ]] || return 0
    awk -F '\t' '{ path = $1; do print path; while (sub("/[^/]*$", "", path)) }' "$scratch/wanted" | tr '\n' '\0' |
      sort -zu | comm -z -12 - "$scratch/links" | xargs -0 rm -f --
  else
    find_data \( -type l -o -type f -links +1 \) -delete
  fi
}

# sum UNIT: adds up the sizes of a listing, each rounded up to the unit.
sum() {
  awk -F '\t' -v unit="$1" '{ units += int(($2 + unit - 1) / unit) } END { printf "%.0f", units * unit }'
}

# The files here that the copy replaces, removes or keeps in place of copying them.
counted_already() {
  if [[ $ADDING == true ]]; then join -t $'\t' -o 1.1,1.2 "$scratch/have" "$scratch/wanted"; else cat "$scratch/have"; fi
}

# follow DONE TOTAL: reads rclone's log, counts its bytes on top of those that were done, and keeps its last message.
# That is a summary, so it gets the name of the last object that failed.
follow() {
  local line failed='' text='"((\\.|[^"\\])*)"' bytes='"stats":\{"bytes":([0-9]+)'
  local message='"msg":'$text object='"level":"error".*"object":'$text',"objectType":"[^"]*Object"'
  while IFS= read -r line; do
    if [[ $line =~ $bytes ]]; then
      echo "$(($1 + BASH_REMATCH[1])) $2" >"$PROGRESS_FILE"
    else
      [[ ! $line =~ $object ]] || failed=" (at the object ${BASH_REMATCH[1]})"
      [[ ! $line =~ $message ]] || line=${BASH_REMATCH[1]}
      printf '%s\n' "$line$failed" >"$scratch/error"
    fi
  done
}

main() {
  local source=:$BACKEND:$BUCKET_PATH mode=(sync --delete-before) total present=0 missing
  enter_work
  trap 'rm -rf "$scratch" "$PROGRESS_FILE"' EXIT
  get_rclone
  # Writing in place leaves no partial files under other names. An older rclone does so anyway, and ignores the variable.
  export "${!RCLONE_@}" RCLONE_INPLACE=true AWS_EC2_METADATA_DISABLED=true
  list_bucket "$source"
  rm -f .fanfleet-manifest .fanfleet-dataset
  remove_links_in_the_way
  list . >"$scratch/have"
  require_room $(($(sum 4096 <"$scratch/wanted") - $(counted_already | sum 4096)))
  total=$(sum 1 <"$scratch/wanted")
  if [[ $ADDING == true ]]; then
    mode=(copy --ignore-times)
  else
    present=$(comm -12 "$scratch/wanted" "$scratch/have" | sum 1)
  fi
  rclone_on_data "${mode[@]}" "$source" . --create-empty-src-dirs --transfers 32 --checkers 32 \
    --use-json-log --stats 1s --stats-log-level NOTICE 2>&1 | follow "$present" "$total" ||
    fail "rclone says: $(<"$scratch/error")"
  missing=$(list . | comm -13 - "$scratch/wanted" | sed -n '1s/\t.*//p')
  [[ -z $missing ]] || fail "the object $missing did not arrive. It changed during the copy, or no file can have its name."
  echo "$total $total"
}
