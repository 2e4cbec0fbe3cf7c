#!/bin/bash
# Clears a mount point whose disk someone else has detached. A mount that still works is left alone.

main() {
  lock_mounts
  remove_dead_mount
}
