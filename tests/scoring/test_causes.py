"""Each cause, planted in real calls, is named, and no other. benchmarks/causes.py has many more of them."""

import functools

import numpy as np
import pytest
from support import engine, pinned

from nulltest.audio.samples import Audio
from nulltest.conditions.condition import find_condition
from nulltest.data.corpora.finding import Reading, read_built_in
from nulltest.data.sounds import choose_sounds
from nulltest.engines.detecting import detect
from nulltest.scoring.parties import are_the_same, line_of
from nulltest.studies.config import SEED


@functools.cache
def silero():
    return engine("detector", "silero")


def signal_of(condition, call="0002"):
    pinned("data/librispeech-alignments/words_and_indices.txt")
    clip = next(clip for clip in read_built_in(Reading()).clips if clip.id.startswith(call))
    return find_condition(condition).apply(clip, choose_sounds(None, None, None), SEED)


def examined(caller, agent):
    return line_of(caller, agent, detect(silero(), caller), silero().block_size)


@pytest.mark.parametrize(
    ("condition", "causes"),
    [
        ("clean", []),
        ("television_snr12", ["voices"]),
        ("echo_late", ["echo"]),
        ("music_snr10", ["noise"]),
        ("low_level", ["quiet"]),
        ("caller_drops_12db", ["quiet"]),
    ],
)
def test_a_planted_cause_is_named(condition, causes):
    signal = signal_of(condition)
    line, fault = examined(signal.audio, signal.far_end)
    assert (line.causes, fault) == (causes, None)
    if causes == ["echo"]:
        assert line.echo.delay_ms == pytest.approx(400, abs=50)
        assert line.background_db == pytest.approx(-10, abs=4)


def test_a_caller_who_really_talks_over_the_agent_is_no_background_voice():
    signal = signal_of("clean", "baf6")
    line, _ = examined(signal.audio, signal.far_end)
    assert line.speech_share > 0.2 and not line.causes


def test_channels_that_are_swapped_silent_or_the_same():
    signal = signal_of("room_talker_snr6")
    caller, agent = signal.audio, signal.far_end
    scores, hiss = (
        np.zeros(1, np.float32),
        Audio(np.random.default_rng(0).normal(0, 0.003, len(caller)), 8000),
    )
    assert [line_of(*pair, scores, 512)[1] for pair in [(agent, caller), (caller, hiss), (hiss, agent)]] == [
        "swapped",
        "silent agent",
        "silent caller",
    ]
    assert are_the_same(caller, Audio(caller.samples / 2 + hiss.samples / 10, 8000))
    assert not are_the_same(caller, agent)
