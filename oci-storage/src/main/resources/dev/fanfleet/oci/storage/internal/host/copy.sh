#!/bin/bash
# Copies a directory of the loader into the volume, less what an earlier run has copied.
declare scratch # set by enter_work

main() {
  local footprint
  need tar tar
  enter_work
  [[ -d $SOURCE ]] || fail "$SOURCE is not a directory there. Correct the path, and run the load again."
  [[ $(pwd -P)/ != "$(realpath "$SOURCE" | sed 's#/$##')"/* ]] ||
    fail "$SOURCE holds the volume's own mount point. Name the data's directory."
  refuse_special_file "$(find "$SOURCE/" ! -type f ! -type d ! -type l -print -quit)"
  (cd "$SOURCE" && list_entries) >"$scratch/wanted"
  # Counts whole blocks, and a file with several hard links once.
  footprint=$(find "$SOURCE/" -type f -printf '%D:%i %s\n' | sort -u |
    awk '{ blocks += int(($2 + 4095) / 4096) } END { printf "%.0f", blocks * 4096 }')
  if is_empty; then
    require_room "$footprint"
  else
    remove_stale
    report_present "$footprint" >/dev/null
  fi
  sed -z 's#//.*##' "$scratch/wanted" | tar -c -f - -C "$SOURCE" --null --no-recursion -T - | unpack --skip-old-files
}
