#!/bin/bash
# For launches in a container. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: the container

# Sets ff_singularity to the runtime's command, which is apptainer on a host that has only that.
ff_find_singularity() {
  ff_singularity=singularity
  if ! command -v singularity >/dev/null && command -v apptainer >/dev/null; then
    ff_singularity=apptainer
  fi
}

# Passes variables into the container, where they override the image's. With --no-eval their
# values are not expanded.
ff_forward_to_apptainer() { # NAME...
  local ff_name
  for ff_name; do
    [[ ${!ff_name+set} ]] || continue
    export "APPTAINERENV_$ff_name=${!ff_name}"
    export "SINGULARITYENV_$ff_name=${!ff_name}"
  done
}

# Collects an --env option for each variable. Only names are given, so that ps shows no value.
ff_forward_to_docker() { # NAME...
  local ff_name
  for ff_name; do
    ff_docker_variables+=(--env "$ff_name")
  done
}

# Fails unless the variable holds a path that can be bound. Runtimes split a bind at commas and colons.
ff_require_bind_variable() { # NAME
  if [[ -z ${!1-} ]]; then
    ff_fail 1 "cannot bind \$$1: the variable is empty or not exported"
  elif [[ ${!1} != /* || ${!1} == *[,:\"\\[:cntrl:]]* ]]; then
    ff_fail 1 "cannot bind \$$1: it must be an absolute path on one line, with no comma, colon, double quote or backslash"
  fi
}

# Enroot adds CUDA's driver library only if the image, the site or the job asks for it. The job does
# not ask by itself, since its list would replace a longer one of the image.
ff_warn_without_cuda() {
  if ((RANK == 0)) && [[ ! ${NVIDIA_DRIVER_CAPABILITIES-} =~ compute|all ]]; then
    echo "fanfleet: the image does not ask for CUDA. If the program finds no GPU, set" \
      "NVIDIA_DRIVER_CAPABILITIES to compute,utility with putEnvironment" >&2
  fi
}

# Fails if the path does not exist, since Docker would create it as an empty directory. A path
# that only the Docker engine may read is accepted.
ff_require_bind_source() { # PATH
  if [[ $(LC_ALL=C stat -L -- "$1" 2>&1) == *'No such file or directory' ]]; then
    ff_fail 1 "cannot bind $1 read-only: it does not exist"
  fi
}

# Builds the sh script that runs between the adapt script and the command. It restores these
# variables, since some adapt scripts set LOCAL_RANK to the global rank. It then creates the file
# named by its $0, as proof that the command was started.
ff_save_variables() { # NAME...
  local ff_name ff_value
  ff_restore_variables=
  for ff_name; do
    ff_value=${!ff_name}
    ff_restore_variables+="export $ff_name='${ff_value//\'/\'\\\'\'}'; "
  done
  ff_restore_variables+=": >\"\$0\" && exec \"\$@\""
}

# Fails if the adapt script exited with 0 without starting the command.
ff_require_command_ran() {
  if ! rm "$ff_record.ran.$RANK" 2>/dev/null; then
    ff_fail 1 "ran nothing: its adapt script never started the command"
  fi
}
