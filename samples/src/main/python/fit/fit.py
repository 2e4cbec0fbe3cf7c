"""Fits a line to the points in a CSV file by gradient descent, with a checkpoint after each step. It needs no package."""

import os
import sys
import time
from pathlib import Path

points = [tuple(map(float, line.split(","))) for line in Path(sys.argv[1]).read_text().split()]
checkpoint = Path("checkpoint")
done, slope, offset = map(float, checkpoint.read_text().split()) if checkpoint.exists() else (0, 0, 0)

for step in range(int(done) + 1, 61):
    if step == 25 and os.environ["FANFLEET_ATTEMPT"] == "1":
        sys.exit("a made-up crash, to show the retry")
    errors = [(slope * x + offset - y, x) for x, y in points]
    slope -= 0.1 * sum(error * x for error, x in errors) / len(points)
    offset -= 0.1 * sum(error for error, _ in errors) / len(points)
    print(f"step={step} loss={sum(error**2 for error, _ in errors) / len(points):.4f} slope={slope:.3f}")
    checkpoint.write_text(f"{step} {slope} {offset}")
    time.sleep(0.1)  # so that there is something to watch

Path("results").mkdir(exist_ok=True)
Path("results/line").write_text(f"y = {slope:.1f} x + {offset:.1f}")
