#!/bin/bash
# Makes the data readable by all, writes the manifest and the marker, and prints the number of files and of bytes.
declare scratch # set by enter_work

main() {
  local odd tree
  enter_work
  odd=$(find_data ! -type f ! -type d ! -type l -print -quit)
  [[ -z $odd ]] || fail "$odd is a device, pipe or socket. A dataset holds only files, folders and links."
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
