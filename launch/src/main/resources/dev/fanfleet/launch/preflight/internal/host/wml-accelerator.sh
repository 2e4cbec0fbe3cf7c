#!/bin/bash
# Reads the files, since asking yum would contact the repositories and rewrite its cache.
repositories() {
  cat /etc/yum.repos.d/*.repo 2>/dev/null | awk '
    /^\[.*\]/ { id = substr($0, 2, index($0, "]") - 2); enabled[id] = 1 }
    tolower($0) ~ /^enabled[ \t]*=[ \t]*(0|no|false|off)/ { enabled[id] = 0 }
    END { for (id in enabled) if (enabled[id]) print "enabled=" id }' || exit
  fact machine "$(uname -m)"
  report_power9
}

report_power9() {
  local processors
  processors=$(cat /proc/cpuinfo) || exit
  if [[ $processors == *POWER9* ]]; then fact power9 yes; fi
}

# A file in /etc replaces the packaged one of the same name.
memory_hot_add() {
  local rules
  report_power9
  if ! rules=$(cat /etc/udev/rules.d/40-redhat.rules 2>/dev/null); then
    [[ ! -e /etc/udev/rules.d/40-redhat.rules ]] || give_up "cannot read /etc/udev/rules.d/40-redhat.rules"
    rules=$(cat /lib/udev/rules.d/40-redhat.rules 2>/dev/null)
  fi
  if grep -q '^[^#]*ATTR{state}="' <<<"$rules"; then fact active yes; fi
}

elasticsearch() {
  local processes
  processes=$(ps -A -ww -o args=) || exit
  # The JVM obeys the last -Xmx.
  awk '/org\.elasticsearch\.bootstrap/ {
    heap = "default"; for (i = 1; i <= NF; i++) if ($i ~ /^-Xmx/) heap = substr($i, 5); print "heap=" heap
  }' <<<"$processes"
  awk '$1 == "MemTotal:" { print "memory=" $2 }' /proc/meminfo
}
