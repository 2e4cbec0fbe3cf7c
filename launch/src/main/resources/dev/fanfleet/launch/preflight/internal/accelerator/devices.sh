#!/bin/bash
# Probes of the accelerators, their drivers and their daemons.

# Runs a command, prints each line of its output as "$1=line", and returns its exit code.
run_as_field() {
  local output code
  output=$("${@:2}" 2>&1)
  code=$?
  echo "$1=${output//$'\n'/$'\n'$1=}"
  return $code
}

# An old tool rejects the whole query if it does not know one field, so the newest field is dropped until it answers.
query_cards() { # VENDOR QUERY FIELDS NEWER_FIELDS
  local fields=$3,$4 command output code
  while true; do
    read -ra command <<<"${2/'%s'/$fields}"
    output=$(run_as_field "$1" "${command[@]}")
    code=$?
    [[ $fields != "$3" && ($code == 2 || ${output,,} =~ $field_rejected) ]] || break
    fields=${fields%,*}
  done
  echo "$output"
  ((code == 0)) || fact "$1-exit-code" $code
}

inventory_of_vendor() { # VENDOR PCI_PREFIX QUERY FIELDS NEWER_FIELDS LISTINGS SCRIPT
  local command listing
  if [[ $7 ]]; then
    listing=$(eval "$7" 2>/dev/null)
    [[ -z $listing ]] || run_as_field "$1" echo "$listing"
  elif have "${3%% *}"; then
    query_cards "$1" "$3" "$4" "$5"
    while read -ra command; do
      if ((${#command[@]})); then run_as_field "$1" "${command[@]}" </dev/null; fi
    done <<<"$6"
  fi
  for _ in $(pci_devices "$2"); do fact on-bus "$1"; done
  # A device that has fallen off the bus reads as revision ff.
  if have lspci; then
    lspci -Dn 2>/dev/null | awk -v vendor="${2%:*}:" 'index($3, vendor) == 1 && /\(rev ff\)/ { print "fallen=" $1 }'
  fi
}

# All arguments come from the vendor profiles: the names of the device variables, the pattern of a rejected field, and
# then the seven arguments of inventory_of_vendor for each vendor.
inventory() {
  local variable field_rejected=$2
  for variable in $1; do
    if [[ ${!variable+set} ]]; then fact mask "$variable=${!variable}"; fi
  done
  shift 2
  while (($#)); do
    inventory_of_vendor "${@:1:7}"
    shift 7
  done
}

# $1 is the unit and $2 the process's name, for hosts where systemd did not start it.
report_daemon() {
  if systemctl -q is-active "$1" || pgrep -x "${2:0:15}" >/dev/null; then
    fact running yes
  elif ! have systemctl && ! have pgrep; then
    fact running unknown
  fi
  fact at-boot "$(systemctl is-enabled "$1")"
} 2>/dev/null

persistence() { # PCI_PREFIX
  [[ $(pci_devices "$1") ]] || have nvidia-smi || return 0
  fact machine "$(uname -m)"
  report_daemon nvidia-persistenced nvidia-persistenced
}

fabric() {
  local fields states namespace nvswitches=10de:0680
  # Only new drivers have fabric.health.summary.
  for fields in fabric.state,fabric.status,fabric.health.summary fabric.state,fabric.status; do
    if have nvidia-smi && states=$(run_as_field fabric nvidia-smi --query-gpu=$fields --format=csv,noheader); then
      echo "$states"
      break
    fi
  done
  if [[ $(pci_devices $nvswitches) ]]; then
    fact nvswitch yes
    report_daemon nvidia-fabricmanager nv-fabricmanager
    # The host's own PID namespace has this number on every kernel. From any other, its daemons cannot be seen.
    if namespace=$(readlink /proc/self/ns/pid 2>/dev/null) && [[ $namespace != 'pid:[4026531836]' ]]; then
      fact container yes
    fi
  fi
}

packages() {
  local installed
  if have dpkg-query && installed=$(dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Version}\n') && [[ $installed ]]; then
    awk '$1 ~ /^.i/ && $2 ~ /cuda|nvidia|^lib(cu|npp|nv)/ { print "package=" $2 " " $3 }' <<<"$installed"
  elif have rpm; then
    installed=$(rpm -qa --qf '%{NAME} %{VERSION}\n') || exit
    awk '$1 ~ /cuda|nvidia|^lib(cu|npp|nv)/ { print "package=" $0 }' <<<"$installed"
  else
    give_up "neither dpkg nor rpm lists the packages"
  fi
  report_package_manager
}

# $1 is the parent of private directories, or empty. The rest are the pipe directories of the site's daemons.
mps() {
  local pipes
  have nvidia-cuda-mps-control || { fact missing nvidia-cuda-mps-control; return; }
  [[ -z $1 || (-d $1 && -w $1) ]] || fact unwritable "$1"
  unset CUDA_MPS_PROTOCOL_VERSION
  for pipes in "${@:2}"; do
    [[ $(CUDA_MPS_PIPE_DIRECTORY=$pipes nvidia-cuda-mps-control <<<get_default_active_thread_percentage 2>&1) == [0-9]* ]] ||
      fact silent "$pipes"
  done
}
