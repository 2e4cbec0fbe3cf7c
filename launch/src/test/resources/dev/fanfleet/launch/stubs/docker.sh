#!/bin/bash
# Synthetic. Notes the arguments and the environment of each run, and waits if it is asked to.
printf '%s\0' "$@" >"${0%/*}/docker.$1.args"
env >"${0%/*}/docker.$1.env"
[[ $1 != run || ${*: -1} != hang ]] || { echo hanging; exec sleep 300; }
