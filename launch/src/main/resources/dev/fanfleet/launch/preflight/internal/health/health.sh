#!/bin/bash
# Probes of the kernel's log and of the RDMA ports.

# Prints the kernel's log. Its buffer drops old lines and may be closed to this user, so the journal is asked too.
kernel_log() {
  local buffer journal
  buffer=$(dmesg)
  [[ $buffer == *'Linux version'* ]] || journal=$(journalctl --dmesg --quiet --no-pager --output=cat)
  [[ $buffer || ${journal-} ]] || buffer=$(as_root dmesg)
  [[ $buffer || ${journal-} ]] && printf '%s\n' "${journal-}" "$buffer"
} 2>/dev/null

# A sick GPU can repeat an Xid thousands of times, so only the last line of each kind is reported, in the log's order.
xids() { # PCI_PREFIX
  local log
  [[ $(pci_devices "$1") ]] || have nvidia-smi || return 0
  log=$(kernel_log) || give_up "reading the kernel's log needs root, passwordless sudo or the group systemd-journal"
  if [[ $log == *'Linux version'* ]]; then fact log whole; else fact log part; fi
  awk '
    match($0, /NVRM: Xid \([^)]*\): [0-9]+/) {
      kind = substr($0, RSTART, RLENGTH) (/ Fatal/) (/to 0x0 /) (/ to .*Reboot/)
      delete lines[last[kind]]
      last[kind] = NR
      lines[NR] = substr($0, RSTART, 300)
    }
    END { for (i = 1; i <= NR; i++) if (i in lines) print "xid=" lines[i] }' <<<"$log"
}

rdma_ports() {
  local port name state physical
  for port in /sys/class/infiniband/*/ports/*; do
    [[ -d $port ]] || continue
    name=${port%/ports/*}
    { read -r state <"$port/state" && read -r physical <"$port/phys_state"; } || give_up "cannot read $port"
    fact port "${name##*/}/${port##*/} $state, $physical"
  done
}
