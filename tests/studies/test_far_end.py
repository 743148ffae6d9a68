"""A detector that subtracts the far end must find, in a call with echo, what it finds in the caller alone."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import FAULTS, FIXTURES, OFFLINE, calls_of, files_of, rows_of

from nulltest import run_matrix, run_turns, run_vad
from nulltest.live import FrontEnd

ENGINES, RATE = FIXTURES / "far_end_engines.py", 16_000
SUBTRACTS, DELAYS = f"{ENGINES}:Subtracts", f"{FAULTS}:Delays"


def noise_between(seed, *spans):
    seconds = np.arange(12 * RATE) / RATE
    sounds = sum((start <= seconds) & (seconds < end) for start, end in spans)
    return (np.random.default_rng(seed).normal(0, 0.1, len(seconds)) * sounds).astype(np.float32)


CALLER, AGENT = noise_between(1, (1, 2.5), (8, 9.5)), noise_between(2, (4, 7), (8.5, 11))


def call(folder, near, far):
    Path(folder).mkdir()
    soundfile.write(f"{folder}/a.wav", np.column_stack([near, far]), RATE, "FLOAT")
    Path(folder, "a.labels.txt").write_text("1\t2.5\tspeech\n8\t9.5\tspeech\n")
    Path(folder, "a.txt").write_text("hello")
    return {"corpus": folder, "channel": 0, "agent_channel": 1, "jobs": 1, "out": f"{folder}-out"}


def turn_events(study, **options):
    run_turns(**study, **options)
    lines = Path(study["out"], "turns.jsonl").read_text().splitlines()
    return [row["events"] for row in map(json.loads, lines) if "events" in row]


def test_turns_get_it_in_line_behind_an_enhancer_and_across_resets():
    names = ("AllAtOnce", "ForgetsItForWholeClips", "IsReset")
    options = {
        "vad": [f"{ENGINES}:{name}" for name in names],
        "backends": DELAYS,
        "endpointers": "pipecat:vad",
    }
    found = turn_events(call("echo", CALLER + AGENT, AGENT), **options)
    assert len(found) >= 6 and all(len(turns) == 2 for turns in found)
    for turns in found:
        assert [turn[0] for turn in turns] == pytest.approx([1.1, 8.1], abs=0.1)  # Its volume lags.
        assert [turn[3] for turn in turns] == pytest.approx([2.5, 9.5], abs=0.04)

    # The same audio with another far end is not answered from the cache.
    unexplained = turn_events(call("late", CALLER + AGENT, np.roll(AGENT, 2)), **options)
    assert [len(turns) for turns in unexplained] == [3] * len(found)
    assert turn_events(call("again", CALLER + AGENT, AGENT), **options) == found
    assert not any(calls_of("again-out").values())


def test_a_live_call_gives_the_benchmarks_events():
    study = call("echo", CALLER + AGENT, AGENT)
    expected = turn_events(study, vad=SUBTRACTS, backends=DELAYS, endpointers="livekit")[-1]
    front, events = FrontEnd(DELAYS, SUBTRACTS), []
    for start in range(0, len(CALLER), 333):
        far = AGENT[start : start + 333]
        events += front.push(CALLER[start : start + 333] + far, far if far.any() else None).events
    edges = [edge for event in events if "turn" in event.kind for edge in event[3:0:-1]]
    assert len(expected) == 2 and edges == pytest.approx([edge for turn in expected for edge in turn])


def test_the_detector_benchmark_gets_it_whether_or_not_state_is_carried():
    Path("carried.yaml").write_text(f"id: carried\nadapter: {SUBTRACTS}\ncarries_state: true\n")
    options = {"vad": [SUBTRACTS, "carried.yaml"], "conditions": "clean"}
    run_vad(**call("echo", CALLER + AGENT, AGENT), **options)
    run_vad(**call("none", CALLER + AGENT, 0 * AGENT), **options)
    explained, unexplained = (files_of(f"{name}-out")[0]["auc"].values() for name in ("echo", "none"))
    assert len(explained) == 2 and min(explained) > 0.98 and max(unexplained) < 0.8


def test_so_does_the_matrix():
    options = OFFLINE | {
        "vad": SUBTRACTS,
        "stt": f"{FAULTS}:Loudness",
        "conditions": "clean",
        "backends": DELAYS,
    }
    run_matrix(**options | call("echo", CALLER + AGENT, AGENT))
    found = {row["backend"]: row["detectors"]["subtracts"]["vadF1"] for row in rows_of("echo-out")}
    assert len(found) >= 2 and min(found.values()) > 0.98
