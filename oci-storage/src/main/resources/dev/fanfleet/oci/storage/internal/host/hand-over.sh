#!/bin/bash
# Lets the user who logged in write to the volume, so that their command runs with their own tools and credentials.

main() {
  enter_work
  rm -f .fanfleet-manifest .fanfleet-dataset
  chown -hR "${SUDO_UID:-0}" .
}
