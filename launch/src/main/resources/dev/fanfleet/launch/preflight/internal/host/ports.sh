#!/bin/bash
# A listener exits when its file is removed, or after ten minutes, so it never has to be killed by process id.

# shellcheck disable=SC2016 # Perl's variables
perl_listener='
use Socket; my ($file, @ports) = @ARGV; my @sockets; $| = 1;
for my $port (@ports) {
  my ($s, $any);
  if (socket($s, AF_INET6, SOCK_STREAM, 0)) {
    setsockopt($s, Socket::IPPROTO_IPV6(), Socket::IPV6_V6ONLY(), 0);
    $any = pack_sockaddr_in6($port, Socket::IN6ADDR_ANY());
  } else {
    socket($s, AF_INET, SOCK_STREAM, 0); $any = pack_sockaddr_in($port, INADDR_ANY);
  }
  setsockopt($s, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind($s, $any) && listen($s, 4096)) { push @sockets, $s } else { print "refused=$port $!\n" }
}
print "ready=$$\n"; close STDOUT;
for (my $end = time + 600; -e $file && time < $end;) {
  my $bits = ""; vec($bits, fileno $_, 1) = 1 for @sockets;
  next if select($bits, undef, undef, 0.1) < 1;
  for (@sockets) { if (vec($bits, fileno $_, 1) && accept(my $client, $_)) { close $client } }
}
unlink $file'

python_listener='
import os, select, socket, sys, time
name, sockets, end = sys.argv[1], [], time.time() + 600
for port in sys.argv[2:]:
    try:
        s = socket.socket(socket.AF_INET6)
        s.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    except socket.error:
        s = socket.socket()
    try:
        s.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        s.bind(("", int(port)))
        s.listen(4096)
        sockets.append(s)
    except socket.error as e:
        print("refused=%s %s" % (port, e.strerror))
print("ready=%d" % os.getpid())
sys.stdout.flush()
os.close(1)
while os.path.exists(name) and time.time() < end:
    for s in select.select(sockets, [], [], 0.1)[0]:
        s.accept()[0].close()
if os.path.exists(name):
    os.remove(name)'

listener() {
  local python
  if have perl; then exec perl -e "$perl_listener" "$@"; fi
  for python in python3 /usr/libexec/platform-python python; do
    if have $python; then exec $python -E -c "$python_listener" "$@"; fi
  done
}

# $1 is the listener's file; the rest are ports.
listen() {
  local output
  [[ -z ${FANFLEET_PREFLIGHT_STEP-} ]] || give_up "Slurm ends a listener with its step; check ports outside an allocation"
  (set -C; : >"$1") || exit
  output=$(cd / || exit; listener "$@" 2>/dev/null &)
  [[ $output == *ready=* ]] || give_up "opening a port needs Python or Perl"
  echo "${output##*ready=}" >>"$1"
  echo "$output"
  if have firewall-cmd && systemctl -q is-active firewalld 2>/dev/null; then fact firewall firewalld; fi
}

stop_listening() {
  local pid
  [[ -e $1 ]] || return 0
  read -r pid <"$1"
  rm -f -- "$1" || exit
  # An ended process has no command line, even before it is reaped.
  while [[ $pid ]] && grep -qsF -- "$1" "/proc/$pid/cmdline"; do sleep 0.05; done
}

# $1 is the time for one attempt; the rest are "NUMBER ADDRESS PORT" triples.
connect() {
  local seconds=$1
  have timeout || give_up "trying a port needs the timeout program"
  shift
  while (($#)); do
    attempt "$seconds" "$1" "$2" "$3" &
    shift 3
  done
  wait
}

attempt() {
  local output
  # shellcheck disable=SC2016 # expanded by the inner shell
  if output=$(timeout "$1" bash -c ': <>"/dev/tcp/$0/$1"' "$3" "$4" 2>&1); then
    fact "$2:$4" open
  else
    output=${output%%$'\n'*}
    output=${output##*: }
    fact "$2:$4" "${output:-no answer}"
  fi
}
