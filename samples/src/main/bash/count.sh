#!/bin/bash
# Adds up 1 to 10, with a checkpoint after each step. In the first attempt, rank 2 crashes half way.
set -eu
step=0 sum=0
[[ ! -e checkpoint-$RANK ]] || read -r step sum <"checkpoint-$RANK"
resumed=$step
while ((step < 10)); do
  if ((FANFLEET_ATTEMPT == 1 && RANK == 2 && step == 5)); then
    echo "rank $RANK: the loss is not a number" >&2
    exit 1
  fi
  step=$((step + 1)) sum=$((sum + step))
  echo "$step $sum" >"checkpoint-$RANK.new"
  mv "checkpoint-$RANK.new" "checkpoint-$RANK"
done
mkdir -p results
echo "rank $RANK resumed at step $resumed, and its sum is $sum" >"results/rank-$RANK"
