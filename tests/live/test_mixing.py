"""An enhancer mixed with its input, in the studies and in a call."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import FAULTS, OFFLINE, calls_of, engine, noisy_call, rows_of

from nulltest import InputError, run_matrix
from nulltest.audio.samples import Audio
from nulltest.engines.driver import enhance
from nulltest.engines.mixing import blend, mixed
from nulltest.engines.registry import find_engine
from nulltest.live import FrontEnd

ENERGY, HALVES, LATE = (f"{FAULTS}:{name}" for name in ("Energy", "Sound", "Late"))
CALL = Audio(noisy_call().samples[: 9 * 16_000], 16_000)


def streamed(front, samples, sizes=(1, 700, 0, 33, 20_000)):
    edges = itertools.takewhile(len(samples).__gt__, itertools.accumulate(itertools.cycle(sizes)))
    updates = [*map(front.push, np.split(samples, list(edges))), front.flush()]
    return (
        np.concatenate([each.audio for each in updates]),
        [event for each in updates for event in each.events],
        [frame.score for each in updates for frame in each.frames],
    )


def test_a_quarter_wet_by_hand():
    dry, enhanced = np.float32([1, -0.5, 0.1, 0]), np.float32([0, 0.5, 0.1, 1])
    assert blend(dry, enhanced, 0.25).tolist() == [0.75, -0.25, np.float32(0.1), 0.25]
    assert np.array_equal(blend(dry, enhanced, 0), dry) and np.array_equal(blend(dry, enhanced, 1), enhanced)


def test_the_ways_to_write_a_share():
    Path("half.yaml").write_text("base: wiener\nwet: 0.5")
    specs = [
        find_engine("backend", name) for name in ("wiener@0.5", "Wiener @ 50%", "wiener@.5", "half.yaml")
    ]
    assert [(spec.id, spec.wet) for spec in specs] == [*[("wiener@0.5", 0.5)] * 3, ("half", 0.5)]
    assert find_engine("backend", "wiener@100%") == find_engine("backend", "wiener")


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        ("backend", "wiener@50", "must be from 0 to 1, as in wiener@0.5"),
        ("backend", "wiener@-0.1", "must be from 0 to 1"),
        ("backend", "wiener@0.5.1", "must be from 0 to 1"),
        ("backend", "wiener@half", "Unknown backend 'wiener@half'. Did you mean 'wiener'"),
        ("backend", "raw@0.5", "only an enhancer that is not mixed yet"),
        ("backend", "half.yaml@0.5", "only an enhancer that is not mixed yet"),
        ("backend", "much.yaml", "line 2, key wet: should be less than or equal to 1"),
        ("detector", "rms.yaml", "line 2, key wet: only an enhancer can be mixed"),
    ],
)
def test_a_bad_share(kind, name, message):
    for file, base, wet in (("half", "wiener", 0.5), ("much", "wiener", 50), ("rms", "rms", 0.5)):
        Path(f"{file}.yaml").write_text(f"base: {base}\nwet: {wet}")
    with pytest.raises(InputError, match=message):
        find_engine(kind, name)


def test_in_a_study_one_pass_serves_every_mix():
    Path("calls").mkdir()
    soundfile.write("calls/a.wav", np.tile([0.4, -0.4], 8000), 16_000, "FLOAT")
    Path("calls/a.txt").write_text("hello")
    study = OFFLINE | {"corpus": "calls", "stt": f"{FAULTS}:Loudness", "jobs": 1, "private": True}
    run_matrix(**study, backends=[HALVES, f"{HALVES}@0.5"])
    assert [row["hypothesis"].split()[-1] for row in rows_of("out")] == ["400", "200", "300"]
    assert calls_of("out") == {"sound": 2, "loudness": 3}  # One of the two times it.
    run_matrix(**study, backends=f"{HALVES}@25%")
    assert rows_of("out")[1]["hypothesis"] == "the level is 350" and calls_of("out") == {"loudness": 1}


@pytest.mark.parametrize(("rate", "error"), [(16_000, 0), (8000, 1e-5)])
def test_in_a_call_each_listener_gets_the_benchmarks_samples_of_its_own_mix(rate, error):
    call = CALL.at(rate)
    cleaned = enhance(engine("backend", "wiener"), call, 256)
    front = FrontEnd("wiener@0.75", ENERGY, recognizer_backend="wiener@25%", sample_rate=rate)
    for _ in range(2):  # The second call owes nothing to the first.
        audio, _, scores = streamed(front, call.samples)
        inside = slice(rate, -rate) if error else slice(None)  # The resamplers' very ends differ.
        assert np.abs(audio - mixed(call, cleaned, 0.25).samples)[inside].max() <= error
        expected = streamed(FrontEnd(vad=ENERGY, sample_rate=rate), mixed(call, cleaned, 0.75).samples)[2]
        assert scores[100:-100] == pytest.approx(expected[100:-100], abs=20 * error)


def test_in_a_call_two_mixes_of_one_enhancer_cost_one_pass():
    Path("tally.py").write_text(
        "class Tally:\n"
        "    sample_rate, block_size, algorithmic_latency_ms = 16_000, 8000, 0.0\n"
        "    def reset(self): pass\n"
        "    def process(self, block):\n"
        "        with open('calls.txt', 'a') as file: file.write('x')\n"
        "        return block / 2\n"
    )
    front = FrontEnd("tally.py:Tally", ENERGY, recognizer_backend="tally.py:Tally@0.5")
    Path("calls.txt").unlink()
    assert front.push(np.full(24_000, 0.5)).audio.tolist() == [0.375] * 24_000
    assert Path("calls.txt").read_text() == "xxx"


@pytest.mark.parametrize("backend", ["raw", HALVES])
def test_events_wait_for_a_slower_enhancer_before_the_recognizer(backend):
    _, prompt, _ = streamed(FrontEnd(backend, ENERGY), CALL.samples)
    front, found = FrontEnd(backend, ENERGY, recognizer_backend=LATE), []
    for start in range(0, len(CALL), 160):
        found += [((start + 160) / 16_000, event) for event in front.push(CALL.samples[start:][:160]).events]
    assert len(found) >= 4
    for before, (now, after) in zip(prompt, found, strict=False):
        assert (after.kind, after.position) == (before.kind, before.position)
        assert now == pytest.approx(after.time) == before.time + 0.1 and np.array_equal(
            after.audio, before.audio
        )
    with pytest.raises(InputError, match="Give one"):
        FrontEnd(backend, ENERGY, pipeline="enhanced", recognizer_backend=LATE)
