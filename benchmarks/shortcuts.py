"""What --until-decided and the short-window Whisper keep of a full run's verdicts, and what they save.

    python shortcuts.py FULL_RUN [until-decided] [short] [both]

It uses your cache, so once the full run is in it, the first costs no engine call.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import judged

from nulltest import run_matrix

SHORTCUTS = {
    "until-decided": {"until_decided": True},
    "short": {"stt": "whisper-short"},
    "both": {"until_decided": True, "stt": "whisper-short"},
}


def verdicts(summary, key):
    return {
        (cell["backend"], cell.get("condition")): cell["verdict"]
        for cell in summary[key]
        if cell["verdict"] and cell["backend"] != "passthrough"
    }


def main(folder, names):
    full = json.loads((folder / "benchmark.json").read_text())
    config = json.loads((folder / "run.json").read_text())["config"]
    study = {key: config[key] for key in ("speakers", "clips", "seed", "conditions", "backends", "margin")}
    met = []
    for name in names or SHORTCUTS:
        with tempfile.TemporaryDirectory() as out:
            found = run_matrix(**study, **SHORTCUTS[name], measures=False, private=True, out=out)
            run = json.loads(Path(out, "run.json").read_text())
        print(f"\n{name}")
        for engine, calls in run["engineCalls"].items():
            print(
                f"       {engine}: {calls:,} calls, of {run['engineSeconds'].get(engine, 0) / calls:.2f} s each"
            )
        for cell in (cell for cell in found["pooled"] if cell["verdict"]):
            low, high = cell["werDeltaInterval"]
            print(
                f"       {cell['backend']}: {cell['werDelta']:+.1%} ({low:+.1%} to {high:+.1%}), {cell['verdict']}"
            )
        for key, target in (("pooled", 1), ("cells", 0.9)):
            before, after = verdicts(full, key), verdicts(found, key)
            decided = [place for place, verdict in before.items() if verdict != "cannot tell"]
            kept = sum(after[place] == before[place] for place in decided)
            changes = Counter(
                f"{before[place]} to {after[place]}" for place in before if before[place] != after[place]
            )
            text = f"{key}: {kept} of {len(decided)} decided verdicts kept ({target:.0%})"
            if decided:
                met.append(judged(text, kept >= target * len(decided)))
            else:
                print(f"       {key}: the full run decided none, so it cannot test this target")
            print(
                f"       {len(before) - changes.total()} of {len(before)} agree; the others: {dict(changes)}"
            )
        if design := found.get("sequential"):
            share = design["clipsScored"] / design["clipsInFull"]
            text = f"{design['clipsScored']:,} of {design['clipsInFull']:,} clips: {share:.0%} (at most 50%)"
            met.append(judged(text, share <= 0.5))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
