#!/bin/bash
# Prints a tool's output under a key, line by line, and gives the tool's exit code.
quote_under() {
  local said code
  said=$("${@:2}" 2>&1)
  code=$?
  echo "$1=${said//$'\n'/$'\n'$1=}"
  return $code
}

# The bus shows cards whose driver is missing, and NVSwitches.
tell_pci_devices() {
  local device vendor class
  nvidia='' nvswitch=''
  for device in /sys/bus/pci/devices/*; do
    [[ -r $device/vendor ]] || continue
    read -r vendor <"$device/vendor"
    read -r class <"$device/class"
    case $vendor:$class in
      0x10de:0x03*) fact on-bus NVIDIA; nvidia=yes ;;
      0x10de:0x0680*) fact nvswitch yes; nvswitch=yes ;;
      0x1da3:*) fact on-bus Gaudi ;;
    esac
  done
}

# An old tool rejects the whole query for one field that it does not know, so the newest is dropped until it answers.
query_gpus() {
  local oldest=index,uuid,name,pci.bus_id,driver_version,memory.total,compute_mode,persistence_mode
  local fields=$oldest,mig.mode.current,compute_cap,gpu_recovery_action
  local query code
  while true; do
    query=$(quote_under NVIDIA nvidia-smi --query-gpu="$fields" --format=csv)
    code=$?
    [[ $fields != "$oldest" && ($code == 2 || $query == *"not a valid field"*) ]] || break
    fields=${fields%,*}
  done
  echo "$query"
  ((code == 0)) || fact NVIDIA-exit-code $code
}

inventory() {
  local variable
  if have nvidia-smi; then
    query_gpus
    quote_under NVIDIA nvidia-smi -L # still lists the healthy GPUs when the query gives up at a lost one
  fi
  if have hl-smi; then
    quote_under Gaudi hl-smi -Q index,module_id,uuid,name,bus_id,driver_version,memory.total -f csv || fact Gaudi-exit-code $?
  fi
  if have lspci; then lspci -Dn 2>/dev/null | awk '$3 ~ /^(10de|1da3):/ && /\(rev ff\)/ { print "fallen=" $1 }'; fi
  tell_pci_devices
  for variable in CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER HABANA_VISIBLE_DEVICES HABANA_VISIBLE_MODULES HLS_MODULE_ID; do
    if [[ ${!variable+set} ]]; then fact mask "$variable=${!variable}"; fi
  done
}

# $1 is the unit and $2 the process's name, for hosts where systemd did not start it.
tell_daemon() {
  if systemctl -q is-active "$1" || pgrep -x "${2:0:15}" >/dev/null; then
    fact running yes
  elif ! have systemctl && ! have pgrep; then
    fact running unknown
  fi
  fact at-boot "$(systemctl is-enabled "$1")"
} 2>/dev/null

persistence() {
  tell_pci_devices
  [[ $nvidia ]] || have nvidia-smi || return 0
  fact machine "$(uname -m)"
  tell_daemon nvidia-persistenced nvidia-persistenced
}

fabric() {
  local fields states
  tell_pci_devices
  # Only new drivers know the summary.
  for fields in fabric.state,fabric.status,fabric.health.summary fabric.state,fabric.status; do
    if have nvidia-smi && states=$(quote_under fabric nvidia-smi --query-gpu=$fields --format=csv,noheader); then
      echo "$states"
      break
    fi
  done
  if [[ $nvswitch ]]; then tell_daemon nvidia-fabricmanager nv-fabricmanager; fi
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
  tell_package_manager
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
