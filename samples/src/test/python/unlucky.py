"""Sums one shard on each rank in each step, with a checkpoint after it. Each attempt but the last goes wrong."""

import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

attempt = int(os.environ["FANFLEET_ATTEMPT"])
dist.init_process_group("gloo")
rank, world = dist.get_rank(), dist.get_world_size()
shards = sorted(Path(sys.argv[1]).glob("shard-*"))
checkpoint = Path("checkpoint")
done, total = map(int, checkpoint.read_text().split()) if checkpoint.exists() else (0, 0)
dist.barrier()


def step() -> None:
    global done, total
    part = torch.tensor([sum(int(line) for shard in shards[done:][rank : rank + 1] for line in shard.read_text().split())])
    dist.all_reduce(part)
    done, total = done + world, total + int(part.item())
    if rank == 0:
        checkpoint.write_text(f"{done} {total}")
    dist.barrier()


if attempt <= 3:
    step()
Path(f"training-{attempt}").touch()
if attempt == 1 and rank == 1:
    raise RuntimeError("the loss is not a number")
while not Path("finish").exists():  # until the test pre-empts the job, ends a node or lets it finish
    if attempt != 2:
        print("working", flush=True)
    time.sleep(0.5)
while done < len(shards):
    step()
if rank == 0:
    Path("results").mkdir()
    Path("results/total").write_text(str(total))
dist.destroy_process_group()
