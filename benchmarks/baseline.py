"""The matrix against plain_script.py, one after the other, with an empty cache."""

import json
import os
import sys
from pathlib import Path

from measuring import cold_cache, judged, nulltest, watched

STUDY = {
    "conditions": ["noise_snr5", "telephony"],
    "backends": ["wiener", "gtcrn", "fastenhancer-t", "fastenhancer-s", "deepfilternet3:12db"],
    "measures": False,
}
SCRIPT = Path(__file__).resolve().with_name("plain_script.py")

# More BLAS threads change the last bits of Whisper's features, and with them about a quarter of its transcripts.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
with cold_cache():
    Path("study.yaml").write_text(json.dumps(STUDY))
    plain, ours = watched(SCRIPT, "study.yaml", "plain.json"), nulltest("run", "study.yaml")
    theirs = json.loads(Path("plain.json").read_text())
    rows = list(map(json.loads, Path("out/utterances.jsonl").read_text().splitlines()))
    engines = json.loads(Path("out/run.json").read_text())["engineSeconds"]
same = sum(theirs[f"{row['id']} {row['condition']} {row['backend']}"] == row["hypothesis"] for row in rows)
available = ours.seconds * os.cpu_count()
ratio, busy, outside = (
    plain.seconds / ours.seconds,
    ours.cpu_seconds / available,
    1 - sum(engines.values()) / available,
)
print("Seconds in each engine:", ", ".join(f"{name} {seconds:.1f}" for name, seconds in engines.items()))
met = [
    judged(f"plain {plain.seconds:.0f} s, ours {ours.seconds:.0f} s: {ratio:.2f} times (1.3)", ratio >= 1.3),
    judged(f"the same transcripts: {same} of {len(theirs)} (all)", same == len(theirs)),
    judged(f"cores busy: {busy:.1%} (over 90%)", busy > 0.9),
    judged(f"time outside the engines, idle cores included: {outside:.1%} (under 5%)", outside < 0.05),
]
sys.exit(not all(met))
