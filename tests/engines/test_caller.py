"""The caller detector's own properties, on people and calls that it never heard. Its targets are in benchmarks/."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
from support import DEMO, FIXTURES, engine, pinned

from nulltest import run_turns
from nulltest.audio.levels import at_active_level, from_db
from nulltest.audio.reading import read_audio
from nulltest.audio.samples import to_int16
from nulltest.data.manifest import pinned_under
from nulltest.engines.detectors.caller.adapter import NETWORK
from nulltest.engines.detectors.caller.silero_step import silero_step
from nulltest.engines.onnx import open_session
from nulltest.live import FrontEnd

STRANGERS = pinned_under("data/librispeech/LibriSpeech/train-clean-5/", ".flac")


@functools.cache
def speech(index, dbfs, rate=8000):
    return at_active_level(read_audio(pinned(STRANGERS[index].path)).at(rate), from_db(dbfs)).samples


def hiss(seconds, rate=8000):
    return np.random.default_rng(0).normal(0, 2e-4, int(seconds * rate)).astype(np.float32)


def share_heard(samples, start_s, end_s):
    frames = FrontEnd(vad="caller", sample_rate=8000).push(samples).frames
    return np.mean([frame.speaking for frame in frames if start_s < frame.position < end_s])


def test_its_silero_equals_the_makers_wrapper():
    reference = json.loads((FIXTURES / "silero_reference.json").read_text())
    samples = read_audio(DEMO / reference["clip"]).samples[::2]
    session = open_session(silero_step(pinned("models/silero/silero_vad.onnx")).SerializeToString())
    state = {each.name: np.zeros(each.shape, np.float32) for each in session.get_inputs()[1:]}
    for index, expected in enumerate(reference["8000, every other sample"]):
        block = samples[None, None, 256 * index : 256 * (index + 1)].copy()
        score, *after = session.run(None, {"block": block, **state})
        state = dict(zip(state, after, strict=True))
        assert score.item() == pytest.approx(expected, abs=1e-4)


def test_its_weights_are_under_a_megabyte():
    assert Path(NETWORK).stat().st_size < 1_000_000


@pytest.mark.parametrize("rate", [8000, 16_000])
def test_the_events_are_the_same_however_the_audio_is_chunked(rate):
    call = hiss(12, rate) + np.resize(speech(20, -38, rate), 12 * rate)
    call[3 * rate : 7 * rate] += speech(0, -24, rate)[: 4 * rate]
    call, far_end = to_int16(call), to_int16(np.resize(speech(40, -26, rate), 12 * rate))
    front = FrontEnd(vad="caller", sample_rate=rate)

    def events(cuts):
        updates = [
            front.push(*pair) for pair in zip(np.split(call, cuts), np.split(far_end, cuts), strict=True)
        ]
        return [event[:4] for update in [*updates, front.flush()] for event in update.events]

    whole = events([])
    assert "turn_end" in [event[0] for event in whole]
    assert events(np.sort(np.random.default_rng(1).integers(len(call), size=400))) == whole


@pytest.mark.parametrize("level", [0.0, 1.0, 1e-30])
def test_silence_and_a_stuck_line_are_nobody(level):
    detector, block = engine("detector", "caller"), np.full(256, level, np.float32)
    scores = [detector.process(block, block) for _ in range(300)]
    assert 0 <= min(scores) <= max(scores[10:]) < 0.5


@pytest.mark.parametrize(("dbfs", "start_s"), [(-40, 1), (-16, 1), (-24, 0)])
@pytest.mark.parametrize("reader", [0, 12, 24, 36])
def test_a_caller_who_speaks_first_is_heard(reader, dbfs, start_s):
    call = hiss(6)
    call[8000 * start_s :][:32_000] += speech(reader, dbfs)[:32_000]
    assert share_heard(call, start_s + 0.8, start_s + 4) > 0.75


def test_a_slam_before_the_first_word_does_not_lock_the_caller_out():
    call = hiss(8)
    call[4000:6000] += np.random.default_rng(2).normal(0, 0.3, 2000) * np.geomspace(1, 0.01, 2000)
    call[16_000:48_000] += speech(4, -38)[:32_000]
    assert share_heard(call, 2.8, 6) > 0.75


def test_on_real_calls_it_ignores_a_voice_that_holds_silero_open_and_keeps_a_quieter_caller():
    pinned("data/harper-valley/LICENSE")
    summary = run_turns(
        corpus="harper-valley",
        speakers=6,
        clips=1,
        conditions=["room_talker_snr12", "caller_drops_12db"],
        vad=["silero:8k", "caller"],
        endpointers=["livekit", "pipecat:vad"],
        jobs=1,
    )
    cells = {(cell["vad"], cell["endpointer"], cell["condition"]): cell for cell in summary["results"]}
    assert cells["silero:8k", "livekit", "room_talker_snr12"]["repliesInterrupted"]["value"] > 0.6
    for endpointer in ("livekit", "pipecat:vad"):
        voice = cells["caller", endpointer, "room_talker_snr12"]
        assert voice["repliesInterrupted"]["value"] < 0.15
        assert voice["neverEnds"]["value"] == 0
        assert cells["caller", endpointer, None]["missed"]["value"] < 0.1
