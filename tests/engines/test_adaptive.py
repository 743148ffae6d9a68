import numpy as np
import pytest
from support import DEMO, engine

from nulltest.audio.levels import active_level, from_db, rms, to_db
from nulltest.audio.reading import read_audio
from nulltest.audio.samples import Audio
from nulltest.conditions.condition import find_condition
from nulltest.data.sounds import choose_sounds
from nulltest.engines.driver import enhance, feed


@pytest.fixture(scope="module")
def adaptive():
    return engine("backend", "adaptive")


def noisy(clip, snr_db):
    speech = clip.load()
    noise = np.resize(read_audio(DEMO / "noise/fan.flac").samples, len(speech))
    noise *= active_level(speech) / rms(noise) / from_db(snr_db)
    return Audio(speech.samples + noise, speech.rate)


@pytest.mark.parametrize("name", ["clean", "noise_snr20", "reverb", "telephony_snr10"])
def test_it_leaves_clean_reverberant_and_telephone_speech_alone(adaptive, standard, name):
    given = find_condition(name).apply(standard.clips[0], choose_sounds(), 1).audio
    assert np.array_equal(enhance(adaptive, given, adaptive.delay_samples).samples, given.samples)


def test_in_loud_noise_it_is_the_enhancer_half_wet(adaptive, standard):
    clip = standard.clips[0]
    given, speech = noisy(clip, -5), clip.load().samples
    output = enhance(adaptive, given, adaptive.delay_samples).samples
    half = (given.samples + enhance(engine("backend", "deepfilternet3"), given, 1440).samples) / 2
    assert to_db(rms(half[16_000:]) / rms((output - half)[16_000:])) > 20
    assert to_db(rms(given.samples - speech) / rms(output - speech)) > 4


def test_it_hears_nothing_of_the_future(adaptive, standard):
    given = noisy(standard.clips[0], -5).samples[:32_000]
    outputs = []
    for samples in (given, np.concatenate([given[:16_000], given[:16_000] / 100])):
        adaptive.reset()
        outputs.append(feed(adaptive, samples))
    assert np.array_equal(outputs[0][:16_000], outputs[1][:16_000])
    assert not np.array_equal(outputs[0][512:16_000], given[: 16_000 - 512])
