#!/bin/bash
# Tells the processes that a load started from all others on the loader.

# Prints their ids. A command's processes inherit a variable, and those of our scripts the lock.
own_processes() {
  {
    grep -lszxF "FANFLEET_LOAD=$WORK" /proc/[0-9]*/environ || true
    find /proc/[0-9]*/fd -maxdepth 1 -lname "$WORK.lock" 2>/dev/null || true
  } | cut -d / -f 3 | sort -un
}
