#!/bin/bash
# Makes the data readable by all, writes the manifest and the marker, and prints the number of files and of bytes.
# The input has a record for each file whose checksum is known: the manifest's two lines, unescaped and ended by a NUL.
declare scratch # set by enter_work

# Names the processes of the load that are in the volume, or have a file open there.
stragglers() {
  local pid
  for pid in $(own_processes); do
    find "/proc/$pid"/{cwd,fd} -maxdepth 1 \( -lname "$WORK" -o -lname "$WORK/*" \) 2>/dev/null || true
  done | processes
}

# What a command left in the background could change the data after the manifest is written.
refuse_stragglers() {
  local left
  [[ -n $(stragglers) ]] || return 0
  sleep 1 # the last stage of a pipeline may be a moment late
  left=$(stragglers)
  [[ -z $left ]] || fail "the command ended, but left $left running in the volume. Make it wait for all that it starts."
}

sort_by_path() {
  sort -z -t ' ' -k 5 "$@"
}

# One pass over the volume, which prints the tree's checksum and lists in $scratch what the other steps need.
survey() {
  tree_checksum \
    \( -type f -fprint0 "$scratch/files" -fprintf "$scratch/sizes" '%s\n' -o \
    ! -type d ! -type l -fprint "$scratch/special" \) , \
    \( ! -uid 0 -o ! -gid 0 \) -fprint0 "$scratch/owners" , \
    ! -type l ! -perm 755 \( -type d -o ! -perm 644 \) -fprint0 "$scratch/modes" ,
}

make_readable() {
  xargs -0 chown -h 0:0 . <"$scratch/owners"
  xargs -0 chmod u=rwX,go=rX . <"$scratch/modes"
}

# Prints the records of the files in $scratch/unknown, in that order. Several are read at once, which also hides the disk's latency.
take_checksums() {
  local readers=$((2 * $(nproc)))
  split -t '\0' -n "l/$((4 * readers))" -a 4 "$scratch/unknown" "$scratch/batch-"
  # shellcheck disable=SC2016 # for the inner shell
  printf '%s\0' "$scratch"/batch-* | xargs -0 -n 1 -P "$readers" sh -c 'xargs -0r sha256sum <"$0" >"$0.sums"'
  xargs -0r stat --printf '# size %s\0' <"$scratch/unknown" >"$scratch/unknown-sizes"
  sed 's/^\\//' "$scratch"/batch-*.sums | cut -c 1-65 | tr '\n' '\0' |
    paste -z -d '\n ' "$scratch/unknown-sizes" - "$scratch/unknown"
}

# Turns records into lines, with names escaped as this sha256sum does. Only from coreutils 9 does that include carriage returns.
to_lines() {
  local returns=''
  : >"$scratch/"$'\r'
  [[ $(sha256sum "$scratch/"$'\r') != \\* ]] || returns='s/\r/\\r/g;'
  sed -z 's/\n/\x00/' | sed -zn 'p; n; /[\\\n'"${returns:+\\r}"']/{ s/\\/\\\\/g; s/\n/\\n/g; '"$returns"' s/^/\\/; }; p' | tr '\0' '\n'
}

main() {
  local tree sorting syncing
  refuse_stragglers
  enter_work
  rm -rf .fanfleet-manifest .fanfleet-dataset
  sync -f . &
  syncing=$!
  sort_by_path <&0 >"$scratch/known" &
  sorting=$!
  tree=$(survey)
  wait "$sorting"
  refuse_special_file "$(head -n 1 "$scratch/special")"
  [[ -s $scratch/files ]] || fail "there is not one file on the volume. Check the content, and run the load again."
  make_readable
  sort -z -o "$scratch/files" "$scratch/files"
  cut -z -d ' ' -f 5- "$scratch/known" | comm -z -13 - "$scratch/files" >"$scratch/unknown"
  take_checksums >"$scratch/taken"
  {
    printf '%s\n' '# fanfleet-manifest 1' "# tree $tree"
    sort_by_path -m "$scratch/known" "$scratch/taken" | to_lines
  } >.fanfleet-manifest
  echo "$MARKER_LINE" >.fanfleet-dataset
  wait "$syncing"
  sync -f .
  awk '{ bytes += $1 } END { printf "%d %.0f\n", NR, bytes }' "$scratch/sizes"
}
