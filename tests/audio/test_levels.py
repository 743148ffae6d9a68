import math

import numpy as np
import pytest

from nulltest.audio.levels import active_level, to_db
from nulltest.audio.samples import Audio
from nulltest.data.synthetic import demo_corpus


def p56_sample_by_sample(samples, rate):
    """Method B as the Recommendation words it: fixed thresholds, and a counter and a hangover for each."""
    decay, hangover = math.exp(-1 / (rate * 0.03)), math.ceil(0.2 * rate)
    thresholds = [2.0**power for power in range(-15, 0)]
    active, since = [0] * 15, [hangover] * 15
    first = second = energy = 0.0
    for sample in samples.tolist():
        energy += sample * sample
        first = decay * first + (1 - decay) * abs(sample)
        second = decay * second + (1 - decay) * first
        for index, threshold in enumerate(thresholds):
            if second >= threshold:
                active[index], since[index] = active[index] + 1, 0
            elif since[index] < hangover:
                active[index], since[index] = active[index] + 1, since[index] + 1
    levels = [10 * math.log10(energy / count) for count in active if count]
    gaps = [level - 20 * math.log10(threshold) for level, threshold in zip(levels, thresholds, strict=False)]
    return float(np.interp(15.9, gaps[::-1], levels[::-1]))


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_the_active_level_agrees_with_a_literal_reading_of_p56(rate):
    audio = demo_corpus().clips[rate // 8000].load().at(rate)
    assert to_db(active_level(audio)) == pytest.approx(p56_sample_by_sample(audio.samples, rate), abs=0.001)


def test_silence_around_a_tone_does_not_lower_its_level():
    tone = 0.1 * np.sin(np.arange(160_000) * 0.3)
    assert to_db(active_level(Audio(np.pad(tone, 160_000), 16_000))) == pytest.approx(-23.01, abs=0.15)


def test_digital_silence_and_a_click_have_finite_levels():
    assert active_level(Audio(np.zeros(100), 8000)) == 0
    assert active_level(Audio(np.eye(1, 8000)[0], 8000)) == pytest.approx(8000**-0.5)
