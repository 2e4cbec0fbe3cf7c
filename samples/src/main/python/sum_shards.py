"""Each rank sums its share of the shards in a directory; an allreduce gives the total."""

import socket
import sys
from pathlib import Path

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
rank, world = dist.get_rank(), dist.get_world_size()
shards = sorted(Path(sys.argv[1]).glob("shard-*"))[rank::world]
total = torch.tensor([sum(int(line) for shard in shards for line in shard.read_text().split())])
dist.all_reduce(total)
# One write, so that the ranks' lines do not mix.
sys.stdout.write(f"rank {rank} on {socket.gethostname()} read {len(shards)} shards; total {total.item()}\n")
dist.destroy_process_group()
