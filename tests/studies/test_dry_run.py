"""`--dry-run`, as a user runs it."""

import re
from pathlib import Path

import pytest
from support import DEMO, FAULTS, OFFLINE, calls_of, cli, flags

from nulltest import run_matrix, run_turns, run_vad


def test_a_dry_run_counts_the_calls_that_the_run_then_makes_and_writes_nothing():
    options = OFFLINE | {"stt": f"{FAULTS}:Loudness", "clips": 2, "backend": "wiener@0.5"}
    done = cli("run", *flags(options), "--dry-run")
    assert done.returncode == 0 and not Path("out").exists()
    assert re.match(
        r"Work: 0 engine calls are cached, and up to 30 are left\. That will take about \d+ s\.", done.stdout
    )
    forecast = run_matrix(**options, dry_run=True)
    assert forecast["cachedCalls"] == 2  # The clip that timed the recognizer and the detector.
    assert "up to 28 are left" in cli("run", *flags(options)).stderr
    assert calls_of("out") == forecast["callsLeft"]
    assert "30 engine calls are cached, and none is left." in cli("run", *flags(options), "--dry-run").stdout
    left = run_matrix(**options | {"backend": "wiener@0.7"}, dry_run=True)["callsLeft"]
    assert sorted(left.values()) == [6, 6] and not any("wiener" in name for name in left)


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (run_vad, {"vad": "rms", "windows": 20}),
        (
            run_turns,
            {
                "vad": "silero:faster-whisper",
                "endpointers": "silero",
                "stt": f"{FAULTS}:Loudness",
                "compose": True,
            },
        ),
    ],
)
def test_the_other_studies_forecast_too(study, options):
    options = options | {"corpus": DEMO, "conditions": "clean", "backends": "wiener", "speakers": 1}
    before = study(**options, dry_run=True)
    assert not Path("out").exists() and before["callsLeft"]["wiener"] > 0 and not before["untimed"]
    study(**options)
    assert calls_of("out")["wiener"] == before["callsLeft"]["wiener"]
    after = study(**options, dry_run=True)
    assert not after["callsLeft"] and after["cachedCalls"] >= sum(calls_of("out").values())
