"""A line on which the agent's audio comes back as echo, and a clock that lets a call go by in a moment."""

import asyncio
import selectors
import time
from unittest import mock

import numpy as np
from scipy.signal import correlate

from nulltest.audio.samples import Audio, to_int16

AGENT_RATE, ECHO_S, ECHO_GAIN = 24_000, 0.1, 0.4
BARGE_IN_S = 7


class Line:
    """Plays what it is given at the pace of a loudspeaker, and is the caller's microphone too."""

    def __init__(self, caller=None):
        self.caller = caller or Audio(np.zeros(1), 8000)
        self._begun, self._played, self._end = time.monotonic(), np.zeros(60 * AGENT_RATE, np.float32), 0

    def now(self):
        return time.monotonic() - self._begun

    def queued_s(self):
        return max(self._end / AGENT_RATE - self.now(), 0)

    def play(self, data):
        samples = np.frombuffer(data, np.int16) / 32768
        start = max(self._end, round(self.now() * AGENT_RATE))
        self._end = start + len(samples)
        self._played[start : self._end] = samples

    def clear(self):
        """Returns what it had queued."""
        now = round(self.now() * AGENT_RATE)
        queued = to_int16(self._played[now : self._end]).tobytes()
        self._played[now:], self._end = 0, 0
        return queued

    async def microphone(self, seconds, rate, chunk_s):
        size, first = round(rate * chunk_s), round(self.now() * rate)
        caller = self.caller.at(rate, 61 * rate).samples
        for start in range(first, first + round(seconds * rate), size):
            await asyncio.sleep((start + size) / rate - self.now())
            sent = np.rint((np.arange(start, start + size) / rate - ECHO_S) * AGENT_RATE).astype(int)
            echo = ECHO_GAIN * self._played[sent.clip(0)]
            yield to_int16(caller[start : start + size] + echo).tobytes()


def hum(seconds, rate, seed=0):
    """Noise that any line carries whole."""
    return Audio(np.random.default_rng(seed).normal(0, 0.1, round(4000 * seconds)), 4000).at(rate)


def talk_over(corpus):
    """A line on which a caller speaks from `BARGE_IN_S` on, and 12 s of another voice for the agent."""

    def speech(speaker, seconds):
        clips = [clip for clip in corpus.clips if clip.speaker == speaker]
        spoken = [clip.load().samples[start:end] for clip in clips for start, end in clip.labels.speech]
        return Audio(np.resize(np.concatenate(spoken), seconds * 16_000), 16_000).at(8000)

    caller, agent = sorted({clip.speaker for clip in corpus.clips})[:2]
    near = Audio(np.pad(speech(caller, 3).samples, (8000 * BARGE_IN_S, 0)), 8000)
    return Line(near), speech(agent, 12).at(AGENT_RATE)


def echo_delays(detector):
    """For each quarter second in which a recording detector heard echo, how long before that it got its source."""
    near, far, rate = (
        np.concatenate(detector.blocks),
        np.concatenate(detector.far_blocks),
        detector.sample_rate,
    )
    far, size, delays = np.pad(far, (rate, rate)), rate // 4, []
    for start in range(0, len(near) - size, size):
        echo = near[start : start + size]
        if echo.reshape(25, -1).std(axis=1).min() > 0.01:
            match = correlate(far[start : start + 2 * rate], echo, "valid") / (echo @ echo / ECHO_GAIN)
            delays.append(1 - match.argmax() / rate if match.max() > 0.3 else None)
    return delays


def seconds_of_sound(blocks, rate=8000):
    return sum(len(block) for block in blocks if block.std() > 0.01) / rate


class _Skipping(selectors.DefaultSelector):
    """Moves the clock on instead of waiting for it. It stands still while a thread is at work."""

    now, working = 1000.0, 0

    def select(self, timeout=None):
        if self.working or timeout is None:
            return super().select(0 if timeout == 0 else 0.01)
        self.now += timeout + 1e-6
        return super().select(0)


class _Loop(asyncio.SelectorEventLoop):
    def run_in_executor(self, executor, function, *arguments):
        def finish(_):
            self._selector.working -= 1

        self._selector.working += 1
        work = super().run_in_executor(executor, function, *arguments)
        work.add_done_callback(finish)
        return work


def run_on_a_quick_clock(call):
    """As asyncio.run. The result does not depend on how busy the machine is."""
    clock = _Skipping()
    with (
        mock.patch.multiple(time, monotonic=lambda: clock.now, time=lambda: 1.7e9 + clock.now),
        asyncio.Runner(loop_factory=lambda: _Loop(clock)) as runner,
    ):
        return runner.run(call)
