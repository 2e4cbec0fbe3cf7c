#!/bin/bash
# Joins the parts of a dataset into one device-mapper stripe. A stored format: see docs/datasets.md.
declare device part # set by connect and for_each_part

# Sizes are in sectors of 512 bytes. The first MiB of each part is for its header.
readonly data_start=2048

# Prints the first line of $device, if that is text.
read_header() {
  require_readable
  dd if="$device" bs=4096 count=1 iflag=direct status=none | tr -cd '[:print:]\n' | sed -n 1p
}

# Reads this disk's header, and files the disk in $disks under the number that the header gives it.
add_to_stripe() {
  local header format version owner number count geometry
  device=$(find_device)
  header=$(read_header)
  read -r format version owner number count geometry <<<"$header"
  [[ $format == fanfleet-stripe ]] || fail "$device is no part of a dataset: it has no header. Check where $LINK leads."
  [[ $version == 1 ]] || fail "the header of $device is version $version, which a newer Fanfleet wrote. Upgrade this one."
  [[ $owner == "$DATASET" ]] || fail "$device is part $number of another dataset, $owner. Check where $LINK leads."
  [[ "$number $geometry" =~ ^[1-9][0-9]?(\ [0-9]+){2}$ && "$count $geometry" == "$PARTS ${chunk_and_length:-$geometry}" ]] ||
    fail "the header of $device does not fit a dataset of $PARTS parts and their other headers: $header"
  chunk_and_length=$geometry
  disks[number]=$(number_of "$device")
}

# Sets $device to the stripe, which is created with these options if it does not exist.
assemble_stripe() {
  local disks=() chunk_and_length='' number table name said
  need dmsetup "device-mapper or dmsetup"
  for_each_part add_to_stripe
  table="0 ${chunk_and_length#* } striped $PARTS ${chunk_and_length% *}"
  for ((number = 1; number <= PARTS; number++)); do
    [[ -n ${disks[number]:-} ]] || fail "part $number of $PARTS is missing: none of the attached disks has its header."
    table+=" ${disks[number]} $data_start"
  done
  name=fanfleet-stripe-$(sha256sum <<<"$table" | cut -c 1-16)
  device=/dev/mapper/$name
  [[ -b $device ]] || said=$(dmsetup create "$name" "$@" --table "$table" 2>&1 </dev/null) ||
    fail "dmsetup could not join the parts (${said%%$'\n'*}). Look at dmesg."
}

# For a load: gives each part its header, unless an earlier run has. The first part is last, so once it has one, a part
# without is not the one that was written to.
write_headers() {
  local number found wanted begun=false chunk=2048
  local length=$((PARTS * (BYTES / 512 - data_start)))
  select_part 1
  device=$(find_device)
  found=$(read_header)
  [[ $found != "fanfleet-stripe 1 $DATASET "* ]] || begun=true
  for ((number = PARTS; number >= 1; number--)); do
    select_part "$number"
    device=$(find_device)
    found=$(read_header)
    wanted="fanfleet-stripe 1 $DATASET $part $PARTS $chunk $length"
    [[ $found != "$wanted" ]] || continue
    [[ $begun == false ]] || fail "part $part has been replaced since this load began. Delete the dataset, and load it anew."
    if [[ -n $PARENT ]]; then [[ $found == "fanfleet-stripe 1 $PARENT $part $PARTS $chunk "* ]]; else is_blank; fi ||
      fail "$device holds data that this load did not put there, so it was not touched. Check where $LINK leads."
    dd of="$device" bs=4096 count=1 iflag=fullblock oflag=direct conv=sync,fsync,notrunc status=none <<<"$wanted"
  done
}
