#!/bin/bash
# Pulls $ff_source to $ff_directory/$ff_name unless that exists, and prints the file's absolute path. The file appears
# by a rename, so it is whole or absent.
# shellcheck disable=SC2154 # ImagePuller.java sets these, and the array ff_options

ff_give_up() { echo "$*" >&2; exit 1; }
ff_report() { printf '\nfanfleet-image %s\n' "$ff_file"; exit; }

mkdir -p -- "$ff_directory"
ff_directory=$(CDPATH='' cd -- "$ff_directory" && pwd)
ff_file=${ff_directory%/}/$ff_name
[[ ! -s $ff_file ]] || ff_report

ff_runtime=$(command -v apptainer || command -v singularity) ||
  ff_give_up "there is no apptainer or singularity command. Name the module that provides it with addModules"

# The lock only saves work. On a file system without locks each caller pulls a copy of its own.
if { exec 9>>"$ff_directory/.$ff_name.lock" && flock 9; } 2>/dev/null; then
  [[ ! -s $ff_file ]] || ff_report
  rm -rf -- "$ff_directory/.$ff_name".partial.* || true # left by a pull that was killed
fi

ff_partial=$(mktemp -d "$ff_directory/.$ff_name.partial.XXXXXXXX")
trap 'rm -rf -- "$ff_partial"' EXIT
trap 'exit 143' HUP INT TERM
"$ff_runtime" pull "${ff_options[@]}" "$ff_partial/image.sif" "$ff_source" >&2
"$ff_runtime" sif header "$ff_partial/image.sif" &>/dev/null || ff_give_up "what arrived is not a SIF image"
sync -- "$ff_partial/image.sif"
[[ -s $ff_file ]] || mv -T -- "$ff_partial/image.sif" "$ff_file" # a job may be reading another caller's copy
ff_report
