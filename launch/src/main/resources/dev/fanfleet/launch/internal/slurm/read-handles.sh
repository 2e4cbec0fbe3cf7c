#!/bin/sh
# read-handles.sh, with the directory of a submission's records on each line of its input
# Prints the handle that submit.sh saved in each of them, if any.

while IFS= read -r records; do
  [ ! -e "$records/submitted" ] || sed -n 2p -- "$records/submitted" || exit
done
