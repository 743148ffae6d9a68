"""A detector benchmark's summary, looked up and named the way its report needs."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from nulltest.base.backends import RAW
from nulltest.report.provenance import flagged, shares_test_data
from nulltest.results.records import Failure
from nulltest.results.vad.records import Arm, ArmResult, AucChange, FrameFigures, VadSummary
from nulltest.scoring.verdicts import Verdict

Figures = TypeVar("Figures", bound=FrameFigures)
_OPPOSITE: dict[Verdict | None, Verdict] = {"better": "worse", "worse": "better"}


class Arms:
    def __init__(self, summary: VadSummary, longest_label: int | None = None) -> None:
        self.summary = summary
        self.detectors = {engine.id: engine for engine in summary.detectors}
        self._names = {
            engine.id: flagged(engine.label[:longest_label], engine) for engine in summary.detectors
        }
        self._backends = {engine.id: engine.label[:longest_label] for engine in summary.backends}
        self.scored = [result for result in summary.results if result.files]
        self.windows = sorted({result.arm.window_ms for result in summary.results})
        # For each detector and backend, its results at the windows.
        self.series: dict[tuple[str, str], list[ArmResult]] = {}
        for result in self.scored:
            self.series.setdefault((result.arm.vad, result.arm.backend), []).append(result)

    def name(self, arm: Arm | Failure) -> str:
        assert arm.vad is not None
        behind = "" if arm.backend == RAW else f" after {self._backends[arm.backend]}"
        return self._names[arm.vad] + behind

    def label(self, arm: Arm) -> str:
        """Of its detector alone."""
        return self.detectors[arm.vad].label

    def knows_the_test(self, arm: Arm) -> bool:
        return shares_test_data(self.detectors[arm.vad])

    def at(self, window: float) -> list[ArmResult]:
        return [result for result in self.scored if result.arm.window_ms == window]

    def change(self, arm: Arm, baseline: Arm) -> AucChange | None:
        """Of `arm` against `baseline`, whichever way round it is stored."""
        for found in self.summary.comparisons:
            if (found.arm, found.baseline) == (arm, baseline):
                return found
            if (found.baseline, found.arm) == (arm, baseline):
                return replace(
                    found,
                    delta=found.delta and -found.delta,
                    interval=found.interval and (-found.interval[1], -found.interval[0]),
                    verdict=_OPPOSITE.get(found.verdict, found.verdict),
                )
        return None


def with_auc(figures: Iterable[Figures]) -> list[Figures]:
    """Only frames of both kinds give an AUC."""
    return [each for each in figures if each.auc is not None]


def auc_of(figures: FrameFigures) -> float:
    """Of figures that have one."""
    assert figures.auc is not None
    return figures.auc
