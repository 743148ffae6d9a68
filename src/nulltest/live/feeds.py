"""What the detector and the recognizer each hear of a call: raw audio, an enhancer's output, or a mix of both."""

from typing import Any

import numpy as np

from nulltest.audio.samples import Samples
from nulltest.engines.driver import Driver, takes_far_end
from nulltest.engines.mixing import blend
from nulltest.live.engines import delay_of, live_backends
from nulltest.live.resampling import PromptResampler
from nulltest.scoring.clocks import slower
from nulltest.scoring.turns import Clock

_NOTHING: Samples = np.zeros(0, dtype=np.float32)


class _Pass:
    """One enhancer over the call, and the input that lines up with its latest output."""

    def __init__(self, enhancer: Any, is_mixed: bool) -> None:
        self._enhancer, self._is_mixed = enhancer, is_mixed
        self._delay = 0 if enhancer is None else delay_of(enhancer)

    def reset(self, rate: int) -> None:
        self._driver, self.clock = None, Clock()
        if self._enhancer is not None:
            self._driver = Driver(self._enhancer, rate, self._delay, PromptResampler)
            self.clock = Clock.of(self._delay, self._enhancer.block_size, self._driver.rate)
        self._inside = self._dry = self._output = _NOTHING

    def push(self, samples: Samples, far: Samples | None, last: bool) -> None:
        self._output = self._driver.push(samples, far, last) if self._driver else samples
        if self._is_mixed:
            self._dry, self._inside = np.split(np.concatenate([self._inside, samples]), [len(self._output)])

    def mixed(self, wet: float) -> Samples:
        return blend(self._dry, self._output, wet)


class Feeds:
    """An enhancer that serves both runs once."""

    def __init__(self, for_detector: Any, for_recognizer: Any) -> None:
        (first, self._heard_wet), (second, self._passed_wet) = live_backends(for_detector, for_recognizer)
        self._heard = _Pass(first, self._heard_wet != 1 or (second is first and self._passed_wet != 1))
        self._passed = self._heard if second is first else _Pass(second, self._passed_wet != 1)
        self._may_lag = second is not None and second is not first
        self.takes_far_end = any(takes_far_end(each) for each in (first, second) if each is not None)

    def reset(self, rate: int) -> None:
        for each in dict.fromkeys((self._heard, self._passed)):
            each.reset(rate)
        self.clock = slower(self._heard.clock, self._passed.clock)
        self._waiting, self._lead = _NOTHING, 0

    def push(self, samples: Samples, far: Samples | None, last: bool) -> tuple[Samples, Samples]:
        """The next samples of each. The detector's never run ahead of the recognizer's."""
        self._heard.push(samples, far, last)
        if self._passed is not self._heard:
            self._passed.push(samples, far, last)
        heard, passed = self._heard.mixed(self._heard_wet), self._passed.mixed(self._passed_wet)
        if self._may_lag:
            heard, self._waiting = np.split(
                np.concatenate([self._waiting, heard]), [self._lead + len(passed)]
            )
            self._lead += len(passed) - len(heard)
        return heard, passed
