#!/bin/bash
# Finds the Gaudi cards that Slurm granted. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: Gaudi cards under Slurm

# Sets ff_granted to the module ids of the cards that Slurm granted on this node. Slurm names
# cards by index, a process selects them by module id, and only hl-smi can map one to the other.
ff_find_devices() { # COUNT
  local ff_cards ff_column=1
  local ff_mask=${HABANA_VISIBLE_DEVICES:-all}
  ff_cards=$(timeout 60 hl-smi -Q index,module_id -f csv,noheader | tr -d ' \r' | grep -E '^[0-9]+,') ||
    ff_fail 1 "gets no Gaudi cards from hl-smi"
  # If Slurm confines the job to its cards, hl-smi lists no others and no mask is needed.
  if (($(wc -l <<<"$ff_cards") > $1)); then
    [[ $ff_mask != all ]] || ff_mask=${SLURM_STEP_GPUS-}
    if [[ -z $ff_mask ]]; then
      ff_mask=${HABANA_VISIBLE_MODULES-}
      ff_column=2
    fi
    [[ $ff_mask ]] || ff_fail 1 "cannot tell which $1 Gaudi cards Slurm granted"
    ff_cards=$(awk -F, -v mask=",$ff_mask," -v column=$ff_column 'index(mask, "," $column ",")' <<<"$ff_cards")
  fi
  ff_granted=$(cut -d, -f2 <<<"$ff_cards" | sort -n | paste -sd, -)
  if [[ ! $ff_granted =~ ^[0-9,]+$ ]]; then
    ff_fail 1 "cannot tell the modules of its Gaudi cards: hl-smi gives '$ff_granted'"
  fi
}
