"""The agent's audio as it is played, and the part of it that goes with each chunk of a caller's.

A framework hands the audio over early, in bursts and at another rate. So it is laid out here on a clock, as a
player would queue it, and each caller's audio reads along that clock. All of it runs on the event loop.
"""

import time
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from nulltest.audio.samples import Audio, Samples
from nulltest.live.resampling import PromptResampler

_KEPT_S = 10  # Of what has been played, for a caller whose audio is held up.
_MOST_QUEUED_S = 300  # Audio that is queued beyond this counts as silence.
_JITTER_S = 0.1  # Audio that comes this late may still follow on from the audio before it.
_TAIL_S = 0.1  # A player goes on for a moment after it is told to stop.
_MOST_LAG_S = 0.025
_STEADY_S = 0.1  # A lag that stays for this long is a gap in the caller's audio, and not a backlog.


def mono(data: Any, rate: int, channels: int) -> Audio:
    """From interleaved 16-bit samples."""
    samples = np.frombuffer(data, "<i2").reshape(-1, channels)
    return Audio(samples.mean(axis=1, dtype=np.float32) / 32768, rate)


class Playout:
    """Its memory is bounded whether or not anything reads it."""

    def __init__(self) -> None:
        self.rate = 0  # That of the first audio. Positions below count samples at this rate.
        self._origin = time.monotonic()
        self._pages: dict[int, Samples] = {}  # A second each.
        self._ends: dict[Hashable, int] = {}  # Of each track's queue.
        self._read_until = 0

    def now(self) -> float:
        return time.monotonic() - self._origin

    def advance_to(self, seconds: float) -> None:
        """A caller's audio cannot come from the future, so the clock follows any that runs ahead of it."""
        self._origin -= max(seconds - self.now(), 0)

    def play(self, audio: Audio, track: Hashable = None) -> None:
        """After what is queued on that track, or else now. Tracks are mixed."""
        self.rate = self.rate or audio.rate
        samples, now = audio.at(self.rate).samples, round(self.now() * self.rate)
        if not self._ends:
            self._erase_from(now)  # New audio replaces the tail of what was stopped.
        start = self._ends.get(track, now)
        if start < max(self._read_until, now - _JITTER_S * self.rate):
            start = now
        self._ends[track] = start + len(samples)
        end = min(start + len(samples), now + _MOST_QUEUED_S * self.rate)
        for second, on_page, part in self._parts(start, end):
            if second not in self._pages:
                self._pages[second] = np.zeros(self.rate, dtype=np.float32)
            self._pages[second][on_page] += samples[part]
        for second in [second for second in self._pages if second < now // self.rate - _KEPT_S]:
            del self._pages[second]

    def stop(self, tail_s: float = _TAIL_S) -> Audio | None:
        """Drops what is queued, and returns it."""
        now, end = round(self.now() * self.rate), max(self._ends.values(), default=0)
        self._ends = {}
        if end <= now:
            return None
        unplayed = self._between(now, min(end, now + _MOST_QUEUED_S * self.rate))
        self._erase_from(now + round(tail_s * self.rate))
        return Audio(unplayed, self.rate)

    def read(self, start_s: float, end_s: float) -> Samples:
        start, end = round(start_s * self.rate), round(end_s * self.rate)
        self._read_until = max(self._read_until, end)
        return self._between(start, end)

    def _between(self, start: int, end: int) -> Samples:
        samples = np.zeros(end - start, dtype=np.float32)
        for second, on_page, part in self._parts(start, end):
            if second in self._pages:
                samples[part] = self._pages[second][on_page]
        return samples

    def _erase_from(self, position: int) -> None:
        for second, page in list(self._pages.items()):
            if second * self.rate >= position:
                del self._pages[second]
            else:
                page[position - second * self.rate :] = 0

    def _parts(self, start: int, end: int) -> Iterator[tuple[int, slice, slice]]:
        """Each page that a stretch touches, with the place of their overlap on the page and in the stretch."""
        at = start
        while at < end:
            second, offset = divmod(at, self.rate)
            count = min(self.rate - offset, end - at)
            yield second, slice(offset, offset + count), slice(at - start, at - start + count)
            at += count


class FarEnd:
    """The playout beside one caller's audio. Make it when that audio begins."""

    def __init__(self, playout: Playout) -> None:
        self._playout, self._made_at = playout, playout.now()
        self._position: float | None = None  # On the playout's clock, where the caller's audio has got to.
        self._late_since: tuple[float, float] | None = (
            None  # When the audio was first late, and its lag then.
        )
        self._least_lag = 0.0
        self._rate = 0
        self._held = np.zeros(0, dtype=np.float32)

    def beside(self, length: int, rate: int) -> Samples | None:
        """For the caller's next `length` samples. None until the agent has played anything."""
        playout, seconds = self._playout, length / rate
        now = playout.now()
        start = min(self._made_at, now - seconds) if self._position is None else self._position
        start += self._gap(now, now - start - seconds)
        self._position = start + seconds
        playout.advance_to(self._position)
        if not playout.rate:
            return None
        if rate != self._rate:
            self._rate, self._resampler = rate, PromptResampler(playout.rate, rate)
        held = np.concatenate([self._held, self._resampler.push(playout.read(start, self._position))])
        if len(held) < length:  # At first, as the resampler's filter fills.
            held = np.pad(held, (length - len(held), 0))
        self._held = held[length:]
        return held[:length]

    def _gap(self, now: float, lag: float) -> float:
        """The seconds that are missing from the caller's audio, as after a mute or lost packets.

        Audio that was only held up must not count, as its echo was held up with it. Such audio comes in a
        burst, which shrinks the lag, while audio after a gap keeps its pace.
        """
        if lag <= _MOST_LAG_S:
            self._late_since = None
            return 0.0
        if self._late_since is not None:
            since, first_lag = self._late_since
            self._least_lag = min(self._least_lag, lag)
            if now - since < _STEADY_S:
                return 0.0
            if abs(lag - first_lag) < _STEADY_S / 2:
                self._late_since = None
                return self._least_lag
        self._late_since, self._least_lag = (now, lag), lag
        return 0.0
