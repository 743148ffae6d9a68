"""The demo's time and verdicts with an empty cache of results, once Moonshine has been downloaded."""

import json
import sys
from pathlib import Path

from measuring import cold_cache, judged, nulltest

with cold_cache():
    cost = nulltest("demo")
    pooled = json.loads(Path("out/demo/benchmark.json").read_text())["pooled"]
decided = [
    f"{cell['backend']} {cell['verdict']}" for cell in pooled if cell["verdict"] in ("better", "worse")
]
met = [
    judged(
        f"demo: {cost.seconds:.0f} s (under 60), and {cost.cpu_seconds:.0f} s of processor time",
        cost.seconds < 60,
    ),
    judged(f"decided: {', '.join(decided) or 'nothing'} (at least one)", bool(decided)),
]
sys.exit(not all(met))
