"""The time to a verdict with Moonshine and an empty cache, beside plain_script.py on the published design.

That design puts the same ten clips in all 18 conditions, for Whisper. The script is timed on some of the
conditions, and its time is scaled to all of them, less its start-up.
"""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

from measuring import cold_cache, judged, nulltest, watched

from nulltest.conditions.condition import STANDARD

BACKENDS = ["gtcrn", "deepfilternet3:12db", "adaptive"]
LOSER = "gtcrn"  # It costs Whisper 4 points in results/headline.
MOST_S = 600
SCRIPT = Path(__file__).resolve().with_name("plain_script.py")


def timed_script(**study):
    Path("plain.yaml").write_text(json.dumps(study))
    return watched(SCRIPT, "plain.yaml", "plain.json").seconds


def timed_study(**study):
    Path("study.yaml").write_text(json.dumps(study))
    return nulltest("run", "study.yaml").seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=6, help="time the script on every Nth condition")
    parser.add_argument("--keep", type=Path, help="a new folder for the run's results")
    parser.add_argument("--trial", action="store_true", help="one clip, to see that this works")
    options = parser.parse_args()
    keep = options.keep and options.keep.resolve()
    if keep and keep.exists():
        parser.error(f"{keep} exists")
    sample = list(STANDARD[options.every // 2 :: options.every])
    trial = {"speakers": 1, "conditions": ["noise_snr5"]} if options.trial else {}

    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As in nulltest's workers.
    with cold_cache():
        ours_s = timed_study(backends=BACKENDS, stt="moonshine", measures=False, **trial)
        pooled = json.loads(Path("out/benchmark.json").read_text())["pooled"]
        if keep:
            shutil.copytree("out", keep)
        start_s = timed_script(speakers=1, conditions=["clean"])  # With one transcript, which is negligible.
        sample_s = timed_script(**{"speakers": 10, "conditions": sample, "backends": BACKENDS} | trial)
    if options.trial:
        print("The trial ran. One clip gives no figures.")
        return
    plain_s = start_s + (sample_s - start_s) * len(STANDARD) / len(sample)

    cells = {cell["backend"]: cell for cell in pooled}
    for name in BACKENDS:
        ends = " to ".join(f"{100 * end:+.1f}" for end in cells[name]["werDeltaInterval"] or [])
        print(
            f"       {name}: {cells[name]['verdict']}, {100 * cells[name]['werDelta']:+.1f} points ({ends})"
        )
    print(
        f"       The script took {sample_s:.0f} s in {', '.join(sample)}, so about {plain_s:.0f} s in all 18."
    )
    print(f"       The verdict came {plain_s / ours_s:.1f} times as soon as the script's transcripts.")
    met = [
        judged(f"three enhancers in 18 conditions: {ours_s:.0f} s (under {MOST_S})", ours_s < MOST_S),
        judged(f"{LOSER}: {cells[LOSER]['verdict']} (worse)", cells[LOSER]["verdict"] == "worse"),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
