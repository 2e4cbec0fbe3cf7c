#!/bin/bash
# Unpacks the tar stream on the standard input into the volume.

main() {
  need tar tar
  enter_work
  unpack
}
