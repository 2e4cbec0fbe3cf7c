#!/bin/bash
# Finds the processes on the loader that a load started.

# Prints their ids. A command's processes inherit a variable, and those of our scripts the lock.
own_processes() {
  {
    grep -lszxF "FANFLEET_LOAD=$WORK" /proc/[0-9]*/environ || true
    find /proc/[0-9]*/fd -maxdepth 1 -lname "$WORK.lock" 2>/dev/null || true
  } | cut -d / -f 3 | sort -un
}
