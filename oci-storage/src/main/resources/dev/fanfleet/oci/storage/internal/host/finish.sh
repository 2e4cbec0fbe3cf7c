#!/bin/bash
# Makes the data readable by all, writes the manifest and the marker, and prints the number of files and of bytes.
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

main() {
  local tree
  refuse_stragglers
  enter_work
  refuse_special_file "$(find_data ! -type f ! -type d ! -type l -print -quit)"
  find_data -type f -print0 | sort -z >"$scratch/files"
  [[ -s $scratch/files ]] || fail "there is not one file on the volume. Check the content, and run the load again."
  rm -rf .fanfleet-manifest .fanfleet-dataset
  chown -hR 0:0 .
  chmod -R u=rwX,go=rX .
  xargs -0 stat -c '# size %s' <"$scratch/files" >"$scratch/sizes"
  xargs -0 sha256sum <"$scratch/files" >"$scratch/checksums"
  tree=$(tree_checksum)
  {
    printf '%s\n' '# fanfleet-manifest 1' "# tree $tree"
    paste -d '\n' "$scratch/sizes" "$scratch/checksums"
  } >.fanfleet-manifest
  echo "$MARKER_LINE" >.fanfleet-dataset
  sync -f .
  awk '{ bytes += $3 } END { printf "%d %.0f\n", NR, bytes }' "$scratch/sizes"
}
