#!/bin/bash
# Checks a mounted dataset against its manifest.

# refuse SAID REASON: fails for the reason, unless what a program said shows that the disk is at fault.
refuse() {
  [[ $1 != *': Input/output error'* ]] ||
    fail "its disk gives I/O errors. Look at dmesg, and check that the volume is still attached."
  fail "$2"
}

main() {
  local format said tree
  said=$(grep -qxF -- "$MARKER_LINE" "$MARKER_FILE" 2>&1) || refuse "$said" "it is not mounted there. Apply the share again."
  cd "$MOUNT_POINT" || exit
  format=$(head -n 1 .fanfleet-manifest 2>&1 | tr '\0' '?') ||
    refuse "$format" "it has no manifest. Only load and revise write one."
  if [[ $format != '# fanfleet-manifest 1' ]]; then
    [[ $format =~ ^'# fanfleet-manifest '[0-9]+$ ]] || fail "its manifest is damaged. Load the dataset again."
    fail "its manifest is version ${format##* }, which a newer Fanfleet wrote. This one reads version 1: upgrade it."
  fi
  said=$(sha256sum --check --strict --quiet .fanfleet-manifest 2>&1 | tail -n 4) ||
    refuse "$said" "files differ from the manifest: $said"
  tree=$(tree_checksum 2>&1) || refuse "$tree" "its files could not be listed: $(head -n 1 <<<"$tree")"
  grep -qxF "# tree $tree" .fanfleet-manifest ||
    fail "its files match the manifest, but files, folders or links were added, removed or changed."
}
