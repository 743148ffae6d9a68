"""Time and memory at the standard corpus, and at ten times its clips. Arguments go to `nulltest run`."""

import json
import sys
from pathlib import Path

from measuring import cold_cache, judged, nulltest

costs, seconds = [], []
for size in (("--speakers", 10, "--clips", 1), ("--speakers", 25, "--clips", 4)):
    with cold_cache():
        costs.append(nulltest("run", *size, *sys.argv[1:]))
        seconds.append(json.loads(Path("out/benchmark.json").read_text())["corpus"]["seconds"])
small, large = costs
time, memory = large.seconds / small.seconds, large.total_mb / small.total_mb
print(f"Ten times the clips hold {seconds[1] / seconds[0]:.1f} times the audio.")
met = [
    judged(f"{small.seconds:.0f} s, then {large.seconds:.0f} s: {time:.1f} times (at most 11)", time <= 11),
    judged(
        f"{small.total_mb:,.0f} MB, then {large.total_mb:,.0f} MB: {memory:.2f} times (at most 1.2)",
        memory <= 1.2,
    ),
]
sys.exit(not all(met))
