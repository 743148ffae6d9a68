import base64
import functools
import itertools
import json
import tempfile
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from fixtures.far_end_engines import Records
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FAULTS, engine, noisy_call

from nulltest import InputError, run_turns
from nulltest.audio.samples import Audio, to_int16
from nulltest.engines.driver import enhance
from nulltest.live import FrontEnd, front_end
from nulltest.live.resampling import PromptResampler

VAD = "silero:faster-whisper"
CALL = Audio(noisy_call().samples[: 17 * 16_000], 16_000)
# The second resamples twice for its enhancer and again for the detector.
SETUPS = [
    ("wiener", "livekit:plugin", 16_000),
    ("wiener", "silero", 8000),
    (f"{FAULTS}:Delays", "pipecat", 16_000),
    ("wiener@0.5", "livekit", 16_000),
]


@functools.cache
def both_ways(backend, endpointer, rate):
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(f"{folder}/a.wav", CALL.at(rate).samples, rate, "FLOAT")
        Path(folder, "a.labels.txt").write_text("1\t6\tspeech\n")
        run_turns(
            corpus=f"{folder}/a.wav", backends=backend, vad=VAD, endpointers=endpointer, jobs=1, out=folder
        )
        events = json.loads(Path(folder, "turns.jsonl").read_text().splitlines()[-1])["events"]
    return FrontEnd(backend, VAD, endpointer, sample_rate=rate), [edge for turn in events for edge in turn]


def streamed(front, samples, sizes):
    edges = itertools.takewhile(len(samples).__gt__, itertools.accumulate(itertools.cycle(sizes), initial=0))
    parts = itertools.pairwise([*edges, len(samples)])
    return [
        *((start, end, front.push(samples[start:end])) for start, end in parts),
        (None, None, front.flush()),
    ]


@pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: setup[1])
@settings(max_examples=6)
@given(
    st.lists(st.sampled_from([0, 1, 7, 160, 511, 512]) | st.integers(1, 40_000), max_size=6),
    st.integers(100, 5000),
)
def test_it_gives_the_benchmarks_events_however_the_audio_is_chunked(setup, sizes, one_more):
    front, expected = both_ways(*setup)
    samples = CALL.at(setup[2]).samples
    updates = streamed(front, samples, [*sizes, one_more])
    turns = [
        (start, end, event)
        for start, end, update in updates
        for event in update.events
        if "turn" in event.kind
    ]
    found = [edge for _, _, event in turns for edge in (event.since, event.position, event.time)]
    known = [edge for edge in expected if edge is not None]
    assert len(known) >= 9 and len(found) == len(expected) and found[: len(known)] == pytest.approx(known)
    assert np.array_equal(np.concatenate([update.audio for _, _, update in updates]), samples)
    # Each comes with the very chunk that reaches its time, but for half a filter at each of three resamplers.
    wait = 0 if setup[2] == 16_000 else 400
    assert all(start - wait < round(setup[2] * event.time) <= end for start, end, event in turns if end)


@pytest.mark.parametrize(
    "rates",
    [
        (8000, 16_000),
        (16_000, 8000),
        (16_000, 48_000),
        (48_000, 16_000),
        (24_000, 16_000),
        (44_100, 16_000),
        (16_000, 22_050),
        (16_001, 16_000),
    ],
)
@pytest.mark.parametrize("block_size", [1, 160, 256])
def test_its_resampler_gives_the_benchmarks_samples(rates, block_size):
    noise = Audio(np.random.default_rng(0).normal(0, 0.1, 9001), rates[0])
    resampler = PromptResampler(*rates, block_size)
    parts = [resampler.push(part) for part in np.split(noise.samples, [0, 1, 160, 5000])]
    whole = np.concatenate([*parts, resampler.push(noise.samples[:0], last=True)])
    # soxr's stages start from rest one by one, and it may stop a sample short.
    assert whole[4:-1] == pytest.approx(noise.at(rates[1]).samples[4:-1], abs=2e-6)
    assert len(whole) - sum(map(len, parts)) < 0.04 * rates[1] + block_size or rates[0] == 16_001


def test_the_recognizer_gets_raw_audio_unless_enhanced_is_asked_for():
    cleaned = enhance(engine("backend", "wiener"), CALL, 256).samples
    for options, expected in (({}, CALL.samples), ({"pipeline": "enhanced"}, cleaned)):
        updates = [
            update for _, _, update in streamed(FrontEnd("wiener", VAD, **options), CALL.samples, [320])
        ]
        assert np.array_equal(np.concatenate([update.audio for update in updates]), expected)
        start, end = [event for update in updates for event in update.events if "turn" in event.kind][:2]
        assert np.array_equal(
            end.audio, expected[round(16_000 * (start.since - 0.5)) : round(16_000 * end.position)]
        )


def test_a_far_end_reaches_an_echo_canceller_as_in_the_benchmark():
    far = np.roll(CALL.samples, -300)[:32_000]
    front = FrontEnd(engine("backend", "echo-canceller"), VAD, pipeline="enhanced")
    heard = [
        front.push(CALL.samples[at : at + 1000], far[at : at + 1000]).audio for at in range(0, 32_000, 1000)
    ]
    expected = enhance(
        engine("backend", "echo-canceller"), Audio(CALL.samples[:32_000], 16_000), 0, Audio(far, 16_000)
    )
    assert np.array_equal(np.concatenate([*heard, front.flush().audio]), expected.samples)


def test_a_turn_that_never_ends_keeps_only_its_latest_audio(monkeypatch):
    monkeypatch.setattr(front_end, "KEPT_S", 2)
    front, noise = (
        FrontEnd(vad=f"{FAULTS}:Energy"),
        np.random.default_rng(0).normal(0, 0.1, 50 * 16_000).astype(np.float32),
    )
    assert np.array_equal(front.push(noise).audio, noise)
    assert [(event.kind, np.array_equal(event.audio, noise[-32_000:])) for event in front.flush().events] == [
        ("speech_end", True),
        ("turn_end", True),
    ]


def test_bytes_and_integers_are_taken_and_bad_chunks_leave_the_call_unharmed():
    front, samples = FrontEnd("wiener", VAD), CALL.samples[:64_000]
    expected = front.push(samples).frames
    front.reset()
    for bad in (b"odd", np.zeros((9, 2)), np.full(9, np.nan), to_int16(samples).astype(float), [1, 2]):
        with pytest.raises(InputError, match="A chunk"):
            front.push(bad)
    assert (
        front.push(to_int16(samples[:999]).tobytes()).frames + front.push(to_int16(samples[999:])).frames
        == expected
    )
    with pytest.raises(InputError, match="cannot run in a live call"):
        FrontEnd("files:.")


def through_ffmpeg(codec, data):
    decoder = av.CodecContext.create(codec, "r")
    decoder.sample_rate, decoder.layout = 8000, "mono"
    return np.concatenate([frame.to_ndarray().ravel() for frame in decoder.decode(av.Packet(data))])


@pytest.mark.parametrize(
    ("encoding", "codec", "loudest"),
    [
        ("mulaw", "pcm_mulaw", 32_124),
        ("audio/x-mulaw", "pcm_mulaw", 32_124),
        ("\N{MICRO SIGN}-law", "pcm_mulaw", 32_124),
        ("A-law", "pcm_alaw", 32_256),
        ("PCMA", "pcm_alaw", 32_256),
    ],
)
def test_every_g711_byte_is_the_sample_that_ffmpeg_makes_of_it(encoding, codec, loudest):
    front, data = FrontEnd(vad=f"{FAULTS}:Energy", encoding=encoding), bytes(range(256))
    updates = [front.push(data[:3]), front.push(np.frombuffer(data[3:], np.uint8)), front.flush()]
    samples = 32768 * np.concatenate([update.audio for update in updates])
    assert np.array_equal(samples, through_ffmpeg(codec, data))
    assert samples.max() == loudest and front.sample_rate == 8000


def test_a_twilio_call_gives_the_events_of_its_decoded_audio():
    soundfile.write("call.raw", CALL.at(8000).samples[:80_000], 8000, "ULAW")
    data = Path("call.raw").read_bytes()
    Path("front-end.yaml").write_text(f"vad: {VAD}")
    front = FrontEnd.from_file("front-end.yaml", encoding="mulaw")
    with pytest.raises(InputError, match="b64decode"):
        front.push(base64.b64encode(data[:160]).decode())
    found = [event[:4] for _, _, update in streamed(front, data, [160])[:-1] for event in update.events]
    expected = FrontEnd(vad=VAD, sample_rate=8000).push(through_ffmpeg("pcm_mulaw", data)).events
    assert found == [event[:4] for event in expected] and len(found) >= 4
    with pytest.raises(InputError, match=r"'opus' is not known\. Give 'linear16', 'mulaw' or 'alaw'"):
        FrontEnd(encoding="opus")


def scores_at(rate, front):
    front.reset(rate)
    return [frame.score for frame in front.push(CALL.at(rate).samples[: 2 * rate]).frames]


def test_pipecats_rules_bring_sileros_8_khz_network_to_an_8_khz_call_and_livekits_do_not():
    wide, narrow = engine("detector", "silero"), engine("detector", "silero:8k")
    front = FrontEnd(endpointer="pipecat:vad")
    for rate, network in ((8000, narrow), (16_000, wide)):
        assert scores_at(rate, front) == scores_at(rate, FrontEnd(vad=network, endpointer="pipecat:vad"))
    assert scores_at(8000, FrontEnd()) == scores_at(8000, FrontEnd(vad=wide))


def test_a_file_tuned_on_the_16_khz_network_keeps_it_on_an_8_khz_call():
    Path("front-end.yaml").write_text(
        "format: 1\nrecognizer_backend: raw\ndetector_backend: raw\nvad: silero\n"
        "endpointer: {rules: pipecat, threshold: 0.7, min_volume: 0.6, resets_silero: true}"
    )
    front = FrontEnd.from_file("front-end.yaml", sample_rate=8000)
    expected = scores_at(8000, FrontEnd(vad=engine("detector", "silero"), endpointer=(front.settings, None)))
    assert scores_at(8000, front) == expected == scores_at(8000, front.another())


def test_a_minimum_volume_that_comes_in_mid_speech_cuts_nobody_off():
    front = FrontEnd(vad=VAD)
    assert front.push(CALL.samples[:32_000]).frames[-1].speaking
    front.retune(front.settings.model_copy(update={"min_volume": 0.6}))
    assert all(frame.speaking for frame in front.push(CALL.samples[32_000:56_000]).frames)


def test_no_second_front_end_is_made_of_an_object_that_a_module_holds(monkeypatch):
    Path("held_detector.py").write_text(
        "class Deaf:\n"
        "    sample_rate, block_size = 16_000, 160\n"
        "    def reset(self): pass\n"
        "    def process(self, block): return 0.0\n"
        "shared = Deaf()\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    assert FrontEnd(vad="held_detector:shared").another() is None
    assert FrontEnd(vad="held_detector:Deaf").another() is not None


@pytest.mark.parametrize(("backend", "rate"), [("raw", 8000), ("wiener@0.5", 16_000), ("raw", 24_000)])
@settings(max_examples=5)
@given(
    st.lists(st.sampled_from([0, 1, 160, 511]) | st.integers(1, 50_000), max_size=4), st.integers(100, 5000)
)
def test_a_detector_gets_the_far_end_in_line_however_it_is_chunked(backend, rate, sizes, one_more):
    near, detector = CALL.at(rate, 2 * rate + 7), Records()
    far = Audio(CALL.samples[20_000:].copy(), 16_000).at(rate, len(near))
    far.samples[: rate // 2] = far.samples[rate : 3 * rate // 2] = 0
    front, start = FrontEnd(backend, detector, recognizer_backend=f"{FAULTS}:Delays", sample_rate=rate), 0
    lengths = itertools.cycle([*sizes, one_more])
    while start < len(near):
        part = slice(start, start + next(lengths))
        start = part.stop
        front.push(near.samples[part], far.samples[part] if far.samples[part].any() else None)
    front.flush()
    expected = far.at(8000).samples
    assert len(detector.far_blocks) == -(-len(expected) // 256)
    assert np.allclose(np.concatenate(detector.far_blocks)[: len(expected) - 1], expected[:-1], atol=2e-6)
