"""Where values lie on a chart, in percent of its width or height, so that it fits any screen."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[float]  # Its ends are the first and the last.
    logarithmic: bool = False

    def at(self, value: float) -> float:
        low, here, high = (
            math.log(each) if self.logarithmic else each for each in (self.ticks[0], value, self.ticks[-1])
        )
        return round(100 * (here - low) / (high - low), 2)

    def down(self, value: float) -> float:
        return round(100 - self.at(value), 2)


def linear(values: Iterable[float], most_steps: int = 5) -> Axis:
    """Round ticks that enclose the values."""
    low, high = min(values := list(values)), max(values)
    span = high - low or abs(high) or 1
    power = 10.0 ** math.floor(math.log10(span / most_steps))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if span / (power * factor) <= most_steps)
    first = math.floor(low / step)
    return Axis(
        [round(step * index, 10) for index in range(first, max(math.ceil(high / step), first + 1) + 1)]
    )


def logarithmic(values: Iterable[float]) -> Axis:
    powers = [math.log10(value) for value in values]
    last = math.ceil(max(powers))
    decades = max(last - math.floor(min(powers)), 1)
    step = math.ceil(decades / 3)  # A phone has room for four labels.
    return Axis([10.0 ** (last - step * index) for index in range(math.ceil(decades / step), -1, -1)], True)


def spread(places: Sequence[float], gap: float) -> list[float]:
    """Sorted places in 0..100, moved until they are `gap` apart."""
    moved: list[float] = []
    for place in places:
        moved.append(max(place, moved[-1] + gap) if moved else place)
    return [round(min(place, 100 - gap * (len(moved) - 1 - index)), 2) for index, place in enumerate(moved)]
