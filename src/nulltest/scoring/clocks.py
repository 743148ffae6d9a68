"""The clock of a front end whose detector and recognizer hear different enhancers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nulltest.scoring.turns import Clock


@dataclass(frozen=True)
class _Both(Clock):
    other: Clock = field(default_factory=Clock)

    def known_at(self, position: Any) -> Any:
        return np.maximum(super().known_at(position), self.other.known_at(position))


def slower(detectors: Clock, recognizers: Clock) -> Clock:
    """An event carries the recognizer's audio, so it waits for both."""
    return (
        detectors
        if recognizers in (Clock(), detectors)
        else _Both(detectors.delay, detectors.block, recognizers)
    )
