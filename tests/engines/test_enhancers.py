from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate
from support import DEMO, engine, mirrored, pinned

from nulltest import Enhancer
from nulltest.audio.levels import rms, to_db
from nulltest.audio.reading import read_audio
from nulltest.audio.samples import Audio
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.driver import enhance, feed

SPEECH = demo_corpus().clips[3].load()
# Rate, block and delay, as the models' makers give them.
FACTS = {
    "passthrough": (16_000, 256, 0),
    "wiener": (16_000, 256, 256),
    "wiener:8k": (8000, 128, 128),
    "gtcrn": (16_000, 256, 256),
    "ul-unas": (16_000, 256, 256),
    "dtln": (16_000, 128, 384),
    "rnnoise": (48_000, 480, 960),
    "fastenhancer-t": (16_000, 256, 256),
    "fastenhancer-b": (16_000, 256, 256),
    "fastenhancer-s": (16_000, 256, 256),
    "fastenhancer-m": (16_000, 160, 352),
    "deepfilternet3": (48_000, 480, 1440),
    "deepfilternet3:12db": (48_000, 480, 1440),
    "adaptive": (16_000, 160, 512),
}


def through(enhancer, audio):
    return enhance(
        enhancer, audio, round(enhancer.algorithmic_latency_ms * enhancer.sample_rate / 1000)
    ).samples


def snr_db(reference, other):
    return to_db(rms(reference) / max(rms(other - reference), 1e-12))


def loud_ending():
    """Two seconds that stop in the middle of a vowel."""
    power = np.convolve(SPEECH.samples[24_000:40_000] ** 2, np.ones(960), "same")
    return Audio(SPEECH.samples[: 24_000 + power.argmax() + 101], 16_000)


@pytest.fixture(scope="module", params=FACTS)
def named(request):
    return request.param, engine("backend", request.param)


def test_the_measured_delay_is_the_makers(named):
    name, enhancer = named
    assert isinstance(enhancer, Enhancer)
    assert (enhancer.sample_rate, enhancer.block_size) == FACTS[name][:2]
    assert enhancer.algorithmic_latency_ms == 1000 * FACTS[name][2] / FACTS[name][0]
    samples = loud_ending().at(enhancer.sample_rate).samples
    enhancer.reset()
    assert correlate(feed(enhancer, samples), samples).argmax() - (len(samples) - 1) == FACTS[name][2]


def test_speech_in_the_last_30_ms_survives(named):
    audio = loud_ending()
    output = through(named[1], audio)
    assert len(output) == len(audio)
    assert snr_db(audio.samples[-480:], output[-480:]) > 6


def test_a_clip_is_the_same_after_another_and_after_digital_silence_all_is_finite(named):
    first = through(named[1], loud_ending())
    after_silence = through(named[1], Audio(np.pad(loud_ending().samples, (16_000, 0)), 16_000))
    assert to_db(rms(after_silence[16_000:]) / rms(first)) == pytest.approx(0, abs=3)
    assert np.array_equal(through(named[1], loud_ending()), first)


def test_no_engine_sees_the_future(named):
    enhancer = named[1]
    samples = loud_ending().at(enhancer.sample_rate).samples
    outputs = []
    for length in (40, 60):
        enhancer.reset()
        outputs.append(feed(enhancer, samples[: length * enhancer.block_size]))
    assert np.array_equal(outputs[0], outputs[1][: len(outputs[0])])


@pytest.mark.parametrize("name", [name for name in FACTS if name not in ("passthrough", "adaptive")])
def test_each_enhancer_removes_noise(name):
    enhancer = engine("backend", name)
    gains_db = []
    for clip in demo_corpus().clips[::3]:
        speech = Audio(clip.load().samples[:48_000], 16_000).at(min(enhancer.sample_rate, 16_000))
        noise = read_audio(DEMO / "noise/fan.flac").at(speech.rate).samples[: len(speech)]
        noisy = Audio(speech.samples + noise * rms(speech.samples) / rms(noise) / 1.78, speech.rate)
        gains_db.append(
            snr_db(speech.samples, through(enhancer, noisy)) - snr_db(speech.samples, noisy.samples)
        )
    assert np.mean(gains_db) > 3


def test_the_attenuation_limit_holds():
    noise = Audio(read_audio(DEMO / "noise/fan.flac").samples[:32_000], 16_000)
    limited, free = (
        through(engine("backend", name), noise) for name in ("deepfilternet3:12db", "deepfilternet3")
    )
    assert to_db(rms(limited) / rms(noise.samples)) == pytest.approx(-12, abs=1)
    assert to_db(rms(free) / rms(noise.samples)) < -25


def test_gtcrn_matches_its_authors_output():
    theirs, _ = soundfile.read(pinned("models/gtcrn/enh_stream.wav"), dtype="float32")
    ours = through(engine("backend", "gtcrn"), read_audio(pinned("models/gtcrn/mix.wav")))
    assert snr_db(theirs, ours[: len(theirs)]) >= 40


def test_ul_unas_matches_its_authors_output_once_it_has_started():
    theirs, _ = soundfile.read(pinned("models/ulunas/0119_enhanced.wav"), dtype="float32")
    ours = through(engine("backend", "ul-unas"), read_audio(pinned("models/ulunas/0119_noisy.wav")))
    assert snr_db(theirs[16_000:], ours[16_000 : len(theirs)]) >= 45


def test_both_input_forms_of_fastenhancer_agree():
    release = Path(mirrored("models/fastenhancer/release_vd/fastenhancer_s.onnx"))
    one_hop, buffered = engine("backend", f"fastenhancer-l:{release}"), engine("backend", "fastenhancer-s")
    assert np.array_equal(through(one_hop, loud_ending()), through(buffered, loud_ending()))


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
@pytest.mark.parametrize("length", [1, 255, 256, 10_001])
def test_passthrough_equals_raw_bit_for_bit(rate, length):
    audio = Audio(SPEECH.samples[12_000 : 12_000 + length], rate)
    assert enhance(engine("backend", "passthrough"), audio, 0).digest() == audio.digest()


def test_ul_unas_mutes_speech_with_an_empty_upper_band_as_its_caveat_says():
    narrow = loud_ending().at(8000).at(16_000).samples
    hiss = np.random.default_rng(0).normal(0, 1e-4, len(narrow))
    muted, kept = (
        through(engine("backend", "ul-unas"), Audio(each, 16_000)) for each in (narrow, narrow + hiss)
    )
    assert to_db(rms(muted) / rms(narrow)) < -20 and to_db(rms(kept) / rms(narrow)) > -1
