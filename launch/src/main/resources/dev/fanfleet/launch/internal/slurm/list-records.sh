#!/bin/sh
# list-records.sh RECORDS LOG_DIRECTORY
# Prints the time and name of the files that say when a job was submitted, and which of its elements have started.
# An NFS client remembers that a name was missing until its directory is listed, so this also lists that of the logs.

ls -f -- "$2" >/dev/null 2>&1
[ -e "$1" ] || exit 0
find "$1/" -maxdepth 1 \( -name submitted -o -name '*-started' \) -printf '%T@ %f\n'
