#!/bin/bash
# Checks a mounted dataset against its manifest.

main() {
  local format said
  grep -qsxF -- "$MARKER_LINE" "$MARKER_FILE" || fail "it is not mounted there. Apply the share again."
  cd "$MOUNT_POINT" || exit
  [[ -f .fanfleet-manifest ]] || fail "it has no manifest. Only load and revise write one."
  read -r format <.fanfleet-manifest || true
  if [[ $format != '# fanfleet-manifest 1' ]]; then
    [[ $format =~ ^'# fanfleet-manifest '[0-9]+$ ]] || fail "its manifest is damaged. Load the dataset again."
    fail "its manifest is version ${format##* }, which a newer Fanfleet wrote. This one reads version 1: upgrade it."
  fi
  said=$(sha256sum --check --strict --quiet .fanfleet-manifest 2>&1 | tail -n 4) ||
    fail "files differ from the manifest: $said"
  grep -qxF "# tree $(tree_checksum)" .fanfleet-manifest ||
    fail "its files match the manifest, but files, folders or links were added, removed or changed."
}
