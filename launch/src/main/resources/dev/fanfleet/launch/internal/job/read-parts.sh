#!/bin/sh
# read-parts.sh, with three lines of input for each log: its path, "OFFSET LENGTH", and a notice, which may be empty
# Prints each notice, followed by that part of its log.

while IFS= read -r file && read -r offset length && IFS= read -r notice; do
  [ -z "$notice" ] || printf '%s\n' "$notice"
  dd if="$file" skip="$offset" count="$length" iflag=skip_bytes,count_bytes bs=64K status=none || exit
done
