#!/bin/sh
# read-ends.sh, with a file's path on each line of its input
# Prints a NUL for each file, and then the end of its text. A file that cannot be read counts as empty.

while IFS= read -r file; do
  printf '\0'
  tail -c 20000 -- "$file" 2>/dev/null | tr -d '\0'
done
