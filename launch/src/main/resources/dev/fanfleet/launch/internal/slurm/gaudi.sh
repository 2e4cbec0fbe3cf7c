#!/bin/bash
# Slurm grants Gaudi cards by index, a process chooses by module, and the two are unrelated.
# shellcheck disable=SC2034 # shared with the rest of the script

ff_find_modules() { # COUNT
  local ff_cards ff_column=1 ff_mask=${HABANA_VISIBLE_DEVICES:-all}
  ff_cards=$(timeout 60 hl-smi -Q index,module_id -f csv,noheader | tr -d ' \r' | grep -E '^[0-9]+,') ||
    ff_fail 1 "gets no Gaudi cards from hl-smi"
  # A job that is confined to its cards sees no others, whatever the mask calls them.
  if (($(wc -l <<<"$ff_cards") > $1)); then
    [[ $ff_mask != all ]] || ff_mask=${SLURM_STEP_GPUS-}
    [[ $ff_mask ]] || ff_column=2 ff_mask=${HABANA_VISIBLE_MODULES-}
    [[ $ff_mask ]] || ff_fail 1 "cannot tell which $1 Gaudi cards Slurm granted"
    ff_cards=$(awk -F, -v mask=",$ff_mask," -v column=$ff_column 'index(mask, "," $column ",")' <<<"$ff_cards")
  fi
  ff_granted=$(cut -d, -f2 <<<"$ff_cards" | sort -n | paste -sd, -)
  [[ $ff_granted =~ ^[0-9,]+$ ]] || ff_fail 1 "cannot tell the modules of its Gaudi cards: hl-smi gives '$ff_granted'"
}
