"""The agent's audio reaches a caller's clock in line, on a clock that the test moves."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import correlate

from nulltest.audio.samples import Audio
from nulltest.live import playout
from nulltest.live.playout import FarEnd, Playout, mono

RATE, CHUNK = 8000, 160
# Each sample says when it is due, in seconds from the start of the speech, plus 1.
SPEECH = Audio(1 + np.arange(5 * RATE) / RATE, RATE)


@pytest.fixture
def call(monkeypatch):
    return Call(monkeypatch)


class Call:
    def __init__(self, monkeypatch):
        self.now = 100.0
        monkeypatch.setattr(playout, "time", SimpleNamespace(monotonic=lambda: self.now))
        self.playout = Playout()
        self.far_end = FarEnd(self.playout)

    def hear(self, chunks, pace_s=0.02, rate=RATE):
        heard = []
        for _ in range(chunks):
            self.now += pace_s
            far = self.far_end.beside(rate // 50, rate)
            heard.append(np.zeros(rate // 50) if far is None else far)
        return np.concatenate(heard)


def test_a_burst_is_played_at_its_own_pace_from_when_it_came(call):
    assert not call.hear(10).any()
    for part in np.split(SPEECH.samples, [1, 3000, 17_000]):
        call.playout.play(Audio(part, RATE))
    assert np.array_equal(call.hear(260), np.pad(SPEECH.samples, (0, 10 * CHUNK)))


@pytest.mark.parametrize(
    ("agents_rate", "rate"),
    [(24_000, 8000), (24_000, 16_000), (16_000, 48_000), (22_050, 8000), (24_000, 44_100)],
)
def test_another_rate_costs_a_few_milliseconds_and_no_sample(call, agents_rate, rate):
    speech = Audio(np.random.default_rng(0).normal(0, 0.1, 4000), 4000)
    call.playout.play(speech.at(agents_rate))
    heard, expected = call.hear(60, rate=rate), speech.at(rate).samples
    lag = correlate(heard, expected, "valid").argmax()
    assert lag / rate <= (0.02 if 22_050 not in (rate, agents_rate) else 0.04)
    assert heard[lag:][: len(expected)][400:-400] == pytest.approx(expected[400:-400], abs=1e-3)


def test_frames_that_come_just_in_time_stay_whole_and_soon_follow_on_without_gaps(call):
    random, heard = np.random.default_rng(0), []
    frames = [
        (0.04 * index + random.uniform(0, 0.015), part)
        for index, part in enumerate(np.split(SPEECH.samples, 125))
    ]
    chunks = [(0.02 * index + random.uniform(0, 0.015), None) for index in range(260)]
    for moment, part in sorted(frames + chunks, key=lambda event: event[0]):
        call.now = 100 + moment
        if part is not None:
            call.playout.play(Audio(part, RATE))
        elif (far := call.far_end.beside(CHUNK, RATE)) is not None:
            heard.append(far)
    heard = np.trim_zeros(np.concatenate(heard))
    assert np.array_equal(heard[heard > 0], SPEECH.samples) and len(heard) < len(SPEECH) + 0.015 * RATE


@pytest.mark.parametrize("held_up_s", [0.06, 0.4, 3])
@pytest.mark.parametrize("pace_s", [0, 0.004])
def test_a_caller_whose_audio_is_held_up_stays_in_line(call, held_up_s, pace_s):
    call.playout.play(SPEECH)
    before, burst = call.hear(10), round(held_up_s / (0.02 - pace_s))
    call.now += held_up_s
    heard = np.concatenate([before, call.hear(burst, pace_s), call.hear(240 - burst)])
    assert np.array_equal(heard, SPEECH.samples)


@pytest.mark.parametrize("gap_s", [0.04, 0.4, 3])
def test_after_a_gap_in_the_callers_audio_it_catches_up(call, gap_s):
    call.playout.play(SPEECH)
    call.hear(10)
    call.now += gap_s
    assert call.hear(7)[-1] == pytest.approx(1 + call.now - 100, abs=0.001)


def test_a_call_that_is_replayed_faster_than_it_happened_stays_in_line(call):
    heard = []
    call.hear(1, 0)
    for part in np.split(SPEECH.samples, 125):
        call.playout.play(Audio(part, RATE))
        heard.append(call.hear(2, 0.001))
    assert np.array_equal(np.concatenate(heard), SPEECH.samples)


def test_a_stop_drops_the_queue_but_for_a_moment_and_does_not_delay_the_next_speech(call):
    call.playout.play(SPEECH)
    call.hear(50)
    assert np.array_equal(call.playout.stop().samples, SPEECH.samples[RATE:])
    assert np.array_equal(np.trim_zeros(call.hear(50)), SPEECH.samples[RATE:][:800])
    call.playout.play(SPEECH)
    call.playout.stop()
    call.playout.play(SPEECH.scaled(2))
    assert np.array_equal(call.hear(250), 2 * SPEECH.samples)


def test_tracks_and_channels_are_mixed_and_each_caller_gets_them(call):
    other = FarEnd(call.playout)
    call.playout.play(mono(np.tile(np.int16([0, 16_384]), CHUNK).tobytes(), RATE, 2))
    call.playout.play(Audio(np.full(2 * CHUNK, 0.5), 2 * RATE).at(RATE), "music")
    assert call.hear(1)[80] == other.beside(CHUNK, RATE)[80] == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(("pace_s", "most_s"), [(5, 20), (0, 310)])
def test_an_hour_that_nobody_reads_takes_bounded_memory(call, pace_s, most_s):
    tracemalloc.start()
    for _ in range(720):
        call.playout.play(SPEECH)
        call.now += pace_s
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used < 4 * RATE * most_s
