#!/bin/bash
# Sets up the same environment as the job's script: $1 is its directory, $2 its PATH (either may be empty), $3 the code that defines
# the module command, and then, up to "--", each module and the code that loads it. Leaves the remaining arguments in $rest.
enter() {
  local output path=$2
  [[ -z $1 ]] || cd -- "${1/#\~/"$HOME"}" 2>/dev/null || cd / || exit
  [[ $4 == -- ]] || eval "$3" &>/dev/null
  shift 3
  while [[ $1 != -- ]]; do
    if ! type module &>/dev/null; then
      fact unloaded "$1: there is no module command"
    elif ! output=$(eval "$2" 2>&1) || [[ $output == *ERROR* ]]; then # old releases exit with 0 after an error
      fact unloaded "$1: $output"
    else
      eval "$2" &>/dev/null
    fi
    shift 2
  done
  PATH=${path:-$PATH}
  rest=("${@:2}")
}

modules() {
  enter "$@"
}

program() {
  enter "$@"
  have "${rest[0]}" || fact missing "${rest[0]}"
}

mpi_plugins() {
  local output
  enter "$@"
  have srun || { fact missing srun; return; }
  output=$(srun --mpi=list 2>&1) || give_up "$output"
  fact plugins "$output"
}

# After "--": the runtime, the image, and the paths that must be readable.
container() {
  local path output
  enter "$@"
  if [[ ${rest[0]} == singularity ]] && ! have singularity && have apptainer; then rest[0]=apptainer; fi
  case ${rest[0]} in
    pyxis) [[ $(srun --help 2>&1) == *--container-image* ]] || fact missing "Pyxis plugin in srun" ;;
    docker)
      if ! have docker; then
        fact missing docker
      elif ! output=$(docker image inspect --format ok -- "${rest[1]}" 2>&1); then
        if [[ $output == *[Nn]'o such image'* ]]; then fact unpulled yes; else fact broken "$output"; fi
      fi
      ;;
    *)
      if ! have "${rest[0]}"; then
        fact missing "${rest[0]}"
      elif ! output=$("${rest[0]}" --version 2>&1); then
        fact broken "$output"
      fi
      ;;
  esac
  for path in "${rest[@]:2}"; do
    [[ $path != \~ && $path != \~/* ]] || path=$HOME${path#\~}
    [[ -r $path ]] || fact unreadable "$path"
  done
}

nearest_directory() {
  local path=${1/#\~/"$HOME"}
  while [[ $path && ! -e $path ]]; do path=${path%/*}; done
  echo "${path:-/}"
}
