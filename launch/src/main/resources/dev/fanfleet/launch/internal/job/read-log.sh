#!/bin/sh
# read-log.sh FILE OFFSET LIMIT
# Prints the file's size on a line, then up to LIMIT bytes from OFFSET. A log that does not exist yet counts as empty.

[ -e "$1" ] || { echo 0; exit; }
wc -c <"$1" || exit
tail -c "+$(($2 + 1))" "$1" | head -c "$3"
