#!/bin/sh
# Prints what the kernel says of AMD GPUs as "path:line", or nothing without their driver. Files that are missing, or that
# a device cgroup forbids, are left out.

if [ -e /sys/class/kfd/kfd/topology/nodes/0 ] && cd /sys/class/kfd/kfd/topology; then
  names='simd_count|vendor_id|device_id|domain|location_id|drm_render_minor|gfx_target_version|unique_id|hive_id|num_xcc'
  # 64 partitions have 4,032 xGMI links, so only one is kept for each pair of cards.
  grep -sHE "^($names|size_in_bytes|type|node_to|weight) " \
    nodes/*/properties nodes/*/mem_banks/*/properties nodes/*/io_links/*/properties |
    awk -F'[/: ]' '
      $4 == "domain" || $4 == "location_id" { card[$2] = card[$2] " " ($4 == "domain" ? $5 : int($5 / 8)) }
      $3 != "io_links" { print; next }
      { link[$6] = $7 }
      $6 == "weight" && (link["type"] != 11 || !seen[card[$2], card[link["node_to"]]]++) {
        print $0, "type", link["type"], "node_to", link["node_to"]
      }'
  grep -sH . nodes/*/mem_banks/*/used_memory /sys/module/amdgpu/version /proc/sys/kernel/osrelease
  for card in /sys/bus/pci/drivers/amdgpu/*:*; do
    # A card has two PCIe bridges of its own, and the slot's link ends at the outer one.
    grep -sH . "$card/unique_id" "$card/product_name" "$card/current_compute_partition" "$card/numa_node" \
      "$card/local_cpulist" "$card/mem_info_vram_total" "$card/mem_info_vram_used" "$card/gpu_busy_percent" \
      "$card/max_link_width" "$card/current_link_width" "$card/../../current_link_width" "$card"/ras/*_err_count
    # The count shows that the list could be read, even if it is empty.
    grep -sHc . "$card/ras/gpu_vram_bad_pages"
    grep -sH ': [PF]$' "$card/ras/gpu_vram_bad_pages"
  done
  stat -c 'groups:%g' /dev/kfd /dev/dri/renderD* 2>/dev/null
fi
