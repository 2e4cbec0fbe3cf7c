#!/bin/bash
# What writing a manifest and checking it must agree on. All of it runs in the dataset's top directory.

# Runs find on the data, which is all but Fanfleet's own files.
find_data() {
  find . -mindepth 1 ! -path ./.fanfleet-manifest ! -path ./.fanfleet-dataset "$@"
}

# For find: prints a record of every name, with each file's size and each link's target.
tree_records=(\( -type f -printf '%p//f %s\0' -o -printf '%p//%y %l\0' \))

# One checksum of those records. Any arguments are a further expression for the same pass of find.
tree_checksum() {
  find_data \( "$@" "${tree_records[@]}" \) | sort -z | sha256sum | cut -d ' ' -f 1
}
