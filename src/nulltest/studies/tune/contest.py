"""What the choice of the recognizer's feed and that of the detector's have in common."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from nulltest.base.errors import EngineFault
from nulltest.results.records import Failure, failures_of
from nulltest.results.tune.feeds import Figure
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.session import Session
from nulltest.run.streams import BackendFault, Stream, Streams, over_inputs
from nulltest.scoring.choosing import Counts, level
from nulltest.scoring.verdicts import Values
from nulltest.studies.tune.halves import Half

_DIGITS = 6


class Fed(Protocol):
    @property
    def backend(self) -> Engine: ...


Arm = TypeVar("Arm", bound=Fed)


@dataclass(frozen=True)
class Contest:
    session: Session
    weights: Values
    family: int  # How many feeds are being chosen.
    faults: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def over(
        self,
        title: str,
        half: Half,
        arms: Sequence[Arm],
        count: Callable[[Stream, Arm], Values],
    ) -> Iterator[tuple[Input, list[Values | None]]]:
        """Each input's counts for each arm, or None where an engine failed."""

        def work(streams: Streams) -> list[Values | str]:
            results: list[Values | str] = []
            behind = functools.cache(streams.behind)
            for arm in arms:
                try:
                    results.append(count(behind(arm.backend), arm))
                except EngineFault as fault:
                    results.append(fault.reason if isinstance(fault, BackendFault) else str(fault))
            return results

        for item, results in over_inputs(self.session, title, half.inputs, work):
            answers = zip(arms, results, strict=True)
            for backend, reason in {(arm.backend.id, each) for arm, each in answers if isinstance(each, str)}:
                self.faults[backend][reason] += 1
            yield item, [None if isinstance(result, str) else result for result in results]

    def figure(self, counts: Counts, counted: bool = True) -> Figure:
        value, ends = level(counts, self.weights, counted)
        return Figure(rounded(value), ends and (round(ends[0], _DIGITS), round(ends[1], _DIGITS)))

    def failures(self) -> list[Failure]:
        # Sorted, as inputs finish in any order.
        reasons = {name: Counter(sorted(self.faults[name].elements())) for name in sorted(self.faults)}
        return failures_of(reasons)


def rounded(value: float | None) -> float | None:
    return round(value, _DIGITS) if value is not None and math.isfinite(value) else None
