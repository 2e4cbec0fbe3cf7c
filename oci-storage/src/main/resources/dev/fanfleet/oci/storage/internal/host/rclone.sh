#!/bin/bash
# Finds rclone for a load, or gets it. One that is sent or downloaded lasts only as long as the script.
declare scratch # set by enter_work

download_rclone() {
  local version=v1.75.2 processor checksum name
  local advice="rclone along with Bucket.Builder.rclone, or use an image that has it."
  case $(uname -m) in
    aarch64) processor=arm64 checksum=7e1e8d69654941b7b7df84ee74c5f7fb09cce7d5496947fb7bf16b55ff427d10 ;;
    *) processor=amd64 checksum=349ac8fba6ff65d6247043f1750cdcb518ec5d500ef91463a10d37c0ccdf3702 ;;
  esac
  name=rclone-$version-linux-$processor
  need curl "it in the loader's image, or send rclone along with Bucket.Builder.rclone"
  need python3 "it in the loader's image, or send rclone along with Bucket.Builder.rclone"
  curl -fsSL --connect-timeout 20 --retry 3 -o "$scratch/$name.zip" "https://downloads.rclone.org/$version/$name.zip" ||
    fail "rclone could not be downloaded. Give the loader's subnet a route to the internet, send $advice"
  [[ $(sha256sum <"$scratch/$name.zip") == "$checksum "* ]] ||
    fail "the download of $name.zip has the wrong checksum, and was not run. Send $advice"
  python3 -m zipfile -e "$scratch/$name.zip" "$scratch"
  mv "$scratch/$name/rclone" "$scratch/bin/rclone"
}

get_rclone() {
  mkdir "$scratch/bin"
  PATH=$scratch/bin:$PATH:/usr/local/bin
  if [[ $PROGRAM_FOLLOWS == true ]]; then
    cat >"$scratch/bin/rclone"
  elif [[ $MAY_DOWNLOAD == true ]] && ! command -v rclone >/dev/null; then
    download_rclone
  fi
  if [[ -e $scratch/bin/rclone ]]; then
    chmod +x "$scratch/bin/rclone"
    [[ -x $scratch/bin/rclone ]] ||
      fail "rclone cannot run from /var/tmp, which is mounted noexec. Use a loader that has rclone installed, and send none."
  fi
  need rclone "it on the loader, or send it along with Bucket.Builder.rclone"
  export RCLONE_CONFIG=/dev/null RCLONE_CACHE_DIR=$scratch
  rclone help backend "$BACKEND" >/dev/null ||
    fail "this rclone does not run here, or lacks the back end $BACKEND. Use version 1.60 or later, for $(uname -sm)."
}
