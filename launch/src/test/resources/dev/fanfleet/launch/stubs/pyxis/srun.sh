#!/bin/bash
# Synthetic. Calls the real srun without Pyxis's options, and gives a step that had some a mount namespace of its own.
options=() enter=()
while [[ $1 == --* ]]; do
  if [[ $1 == *container-* ]]; then
    enter=(unshare --mount)
  else
    options+=("$1")
  fi
  shift
done
exec /usr/bin/srun "${options[@]}" "${enter[@]}" "$@"
