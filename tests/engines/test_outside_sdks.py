"""Pipecat, WebRTC and RNNoise with their real packages, and ai-coustics as far as it goes without a licence."""

import asyncio
import inspect
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support import FAULTS, OFFLINE, arm, engine

from nulltest import InputError, Unavailable, run_matrix
from nulltest.audio.align import measure_lag
from nulltest.audio.levels import rms, to_db
from nulltest.audio.samples import to_int16
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.driver import feed
from nulltest.engines.loading import build
from nulltest.engines.probe import probe_audio
from nulltest.engines.registry import find_engine

NOISY = probe_audio().samples
# It halves frames of 256 samples, and lags by 100.
FILTER = """
import numpy as np
from pipecat.audio.filters.base_audio_filter import BaseAudioFilter

class Vendor(BaseAudioFilter):
    def __init__(self, access_key=None, works=True):
        if access_key == "wrong-key":
            raise ValueError(f"{access_key} is not valid")
        self.works, self.held, self.waiting = works, np.zeros(100, np.int16), 0
    async def start(self, sample_rate): pass
    async def stop(self): pass
    async def process_frame(self, frame): pass
    async def filter(self, audio):
        self.held = np.concatenate([self.held, np.frombuffer(audio, np.int16)])
        ready, self.waiting = divmod(self.waiting + len(audio) // 2, 256)
        out, self.held = self.held[: 256 * ready], self.held[256 * ready :]
        return (out // 2).tobytes() if self.works else audio
"""


def test_pipecats_rnnoise_filter_gives_what_it_gives_in_pipecat():
    from pipecat.audio.filters.rnnoise_filter import RNNoiseFilter

    async def in_pipecat():
        own = RNNoiseFilter()
        await own.start(16_000)
        return b"".join([await own.filter(chunk.tobytes()) for chunk in to_int16(NOISY).reshape(-1, 320)])

    enhancer = engine("backend", "pipecat:rnnoise")
    ours, theirs = feed(enhancer, NOISY), np.frombuffer(asyncio.run(in_pipecat()), np.int16) / 32768
    queued = measure_lag(theirs.astype(np.float32), ours, 4000)
    assert np.array_equal(ours[queued:], theirs[: len(ours) - queued])
    assert measure_lag(NOISY, ours, 4000) == enhancer.delay_samples == queued + 320  # RNNoise's own 20 ms.


def test_any_filter_with_its_key_from_the_environment(monkeypatch):
    Path("vendor.py").write_text(FILTER)
    for name, extra in (("good", ""), ("dud", "settings: {works: false}"), ("unset", "")):
        Path(f"{name}.yaml").write_text(
            f"adapter: vendor.py:Vendor\nsecrets: {{access_key: {name.upper()}_KEY}}\n{extra}"
        )
    for name, key in (("GOOD", "right-key"), ("DUD", "right-key")):
        monkeypatch.setenv(f"{name}_KEY", key)
    Path("bad.yaml").write_text("adapter: vendor.py:Vendor\nsettings: {access_key: wrong-key}")  # Typed in.
    backends = ["good.yaml", "dud.yaml", "bad.yaml", "unset.yaml"]
    summary = run_matrix(**OFFLINE, speakers=1, clips=1, backends=backends, stt=f"{FAULTS}:Loudness", jobs=1)
    good, dud, bad, unset = summary["backends"][1:]
    # Frames of 256 from chunks of 320 leave at most 192 waiting.
    assert (good["status"], good["measuredDelaySamples"], good["latencyMs"]) == ("ok", 292, 292 / 16)
    assert dud["status"] == "blocked" and "returns noisy speech unchanged" in dud["reason"]
    assert bad["status"] == "failed" and "[key] is not valid" in bad["reason"]
    assert unset["status"] == "blocked" and "Set UNSET_KEY" in unset["reason"]
    assert not any(b"-key" in file.read_bytes() for file in Path("out").glob("*.json*"))


def test_a_key_typed_into_the_file_is_refused_without_being_repeated():
    Path("k.yaml").write_text("base: quail-l\nsecrets: {license_key: sk-12345}")
    with pytest.raises(
        InputError, match="line 2, key secrets: give the name of an environment variable"
    ) as error:
        find_engine("backend", "k.yaml")
    assert "12345" not in str(error.value)


def test_rnnoise_matches_its_own_wrapper():
    enhancer = engine("backend", "rnnoise")
    from pyrnnoise import rnnoise

    frames, state = to_int16(probe_audio().at(48_000).samples[:48_000]).reshape(-1, 480), rnnoise.create()
    theirs = np.concatenate([rnnoise.process_mono_frame(state, frame)[0] for frame in frames])
    assert 32768 * feed(enhancer, frames.ravel() / np.float32(32768)) == pytest.approx(theirs, abs=1)


@pytest.mark.parametrize(
    ("name", "settings"), [("webrtc-ns", {}), ("webrtc-aec", {}), ("webrtc-aec", {"noise_suppression": True})]
)
def test_webrtc_lags_as_declared(name, settings):
    enhancer = engine("backend", name, **settings)
    assert measure_lag(NOISY, feed(enhancer, NOISY), 4000) == enhancer.delay_samples


def test_webrtc_removes_noise_and_echo():
    noise = np.random.default_rng(0).normal(0, 0.02, 64_000).astype(np.float32)
    assert to_db(rms(feed(engine("backend", "webrtc-ns"), noise)[32_000:]) / rms(noise)) < -9
    far = demo_corpus().clips[0].load().samples[:80_000]
    echo = np.pad(far, (640, 0))[: len(far)] / 2
    assert to_db(rms(feed(engine("backend", "webrtc-aec"), echo, far)[48_000:]) / rms(echo[48_000:])) < -25


def test_quail_is_a_blocked_row_without_its_key():
    summary = run_matrix(
        **OFFLINE, speakers=1, clips=1, backends=["quail-l", "quail-vf"], stt=f"{FAULTS}:Loudness"
    )
    for row in (arm(summary, "quail-l"), arm(summary, "quail-vf")):
        assert row["status"] == "blocked" and "Set AIC_SDK_LICENSE" in row["reason"]


def test_quail_calls_the_sdk_as_its_signatures_ask(monkeypatch):
    """The real SDK only refuses a file here. It is never given a model or a key, so it opens no session."""
    import aic_sdk

    monkeypatch.setenv("AIC_SDK_LICENSE", "made-up")
    Path("m.aicmodel").write_bytes(b"no model")
    spec, made = find_engine("backend", "quail-l:m.aicmodel"), []
    with pytest.raises(Unavailable, match="refused the model or the key"):
        build(spec, Path("m.aicmodel"))

    def processor(*arguments):
        made.append(inspect.signature(aic_sdk.Processor).bind(*arguments).arguments)
        context = SimpleNamespace(reset=lambda: made.append("reset"), get_audio_delay=lambda: 480)
        return SimpleNamespace(get_context=lambda: context, process=np.negative)

    config = SimpleNamespace(optimal=lambda model: aic_sdk.ProcessorConfig(16_000, 160))
    fake = SimpleNamespace(
        Model=SimpleNamespace(from_file=str),
        ProcessorConfig=config,
        Processor=processor,
        OtelConfig=aic_sdk.OtelConfig,
    )
    monkeypatch.setattr("nulltest.engines.enhancers.quail.aic_sdk", fake)
    enhancer = build(spec, Path("m.aicmodel"))
    enhancer.reset()
    assert np.array_equal(feed(enhancer, NOISY), -NOISY) and enhancer.algorithmic_latency_ms == 30
    assert (made[0]["license_key"], made[0]["otel_config"].enable, made[1]) == ("made-up", False, "reset")
