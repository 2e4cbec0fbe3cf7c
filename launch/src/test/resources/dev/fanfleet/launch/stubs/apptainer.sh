#!/bin/bash
# Synthetic. Notes its arguments, and runs what follows the image with only the variables that were forwarded.
printf '%s\0' "$@" >"$STUBS/apptainer.args"
while [[ $1 != *.sif ]]; do shift; done
variables=()
for name in "${!APPTAINERENV_@}"; do variables+=("${name#APPTAINERENV_}=${!name}"); done
exec env -i PATH="$PATH" "${variables[@]}" "${@:2}"
