#!/bin/sh
# tail-logs.sh LIMIT, with one path on each line of the input
# Prints the last LIMIT bytes of each log that exists.

while IFS= read -r file; do
  [ ! -e "$file" ] || tail -c "$1" "$file" || exit
done
