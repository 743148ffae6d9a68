"""Speech labels, and a detector's decisions against them, frame by frame.

Conventions: labels are half-open intervals of samples on a 16 kHz clock, whatever the audio's rate.
Frames do not overlap, a last partial frame is dropped, and a frame is speech if more than half of it
is. A score at or above the threshold says speech. A rate with nothing to divide by is None.
"""

import bisect
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

LABEL_RATE = 16_000
THRESHOLD = 0.5

Spans: TypeAlias = tuple[tuple[int, int], ...]
Scores: TypeAlias = npt.NDArray[np.float32]
Flags: TypeAlias = npt.NDArray[np.bool_]


def union(spans: Iterable[tuple[int, int]]) -> Spans:
    """Sorted, with overlapping and touching spans joined and empty ones dropped."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(span for span in spans if span[1] > span[0]):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return tuple(joined)


def spans_from_seconds(times: Iterable[tuple[float, float]]) -> Spans:
    return union((round(start * LABEL_RATE), round(end * LABEL_RATE)) for start, end in times)


def intersection(one: Spans, other: Spans) -> Spans:
    """Of two unions."""
    edges = sorted((edge, step) for span in (*one, *other) for edge, step in zip(span, (1, -1), strict=True))
    depths = itertools.accumulate(step for _, step in edges)
    return union((edges[index][0], edges[index + 1][0]) for index, depth in enumerate(depths) if depth == 2)


def bridged(spans: Spans, gap: int) -> Spans:
    """With each pause that is shorter than `gap` filled."""
    pauses = ((end, start) for (_, end), (start, _) in itertools.pairwise(spans) if start - end < gap)
    return union([*spans, *pauses])


def size_of(spans: Spans) -> int:
    return sum(end - start for start, end in spans)


def covered_before(spans: Spans, places: npt.NDArray[np.floating[Any]]) -> npt.NDArray[np.float64]:
    """How many samples of the spans, which are a union, lie before each place."""
    if not spans:
        return np.zeros(len(places))
    edges = np.array(spans, dtype=np.float64)
    lengths = edges[:, 1] - edges[:, 0]
    covered = np.column_stack([np.cumsum(lengths) - lengths, np.cumsum(lengths)])
    return np.asarray(np.interp(places, edges.ravel(), covered.ravel()))


def covered_between(
    spans: Spans, starts: npt.NDArray[np.floating[Any]], ends: npt.NDArray[np.floating[Any]]
) -> npt.NDArray[np.float64]:
    return covered_before(spans, ends) - covered_before(spans, starts)


def frames_inside(spans: Spans, frame: float, count: int) -> Flags:
    """For each of `count` frames of `frame` samples, whether more than half of it lies in the spans."""
    return np.asarray(np.diff(covered_before(spans, np.arange(count + 1) * float(frame))) > frame / 2)


def onto_frames(scores: Scores, block: float, frame: float, count: int) -> Scores:
    """Each frame takes the score of the block that holds its middle."""
    return scores.take(((np.arange(count) + 0.5) * frame // block).astype(int), mode="clip")


@dataclass(frozen=True)
class Labels:
    speech: Spans
    source: str  # Who or what made them. Only words of ours, as a private page shows it.
    scored: Spans | None = None  # Time outside these is unknown, and holds no `speech`. None is all of it.
    file: str | None = field(default=None, compare=False)  # For messages.
    length: int | None = None  # If the format has a label for every sample.
    is_draft: bool = False  # A detector drew them, and nobody has checked them yet.

    def speech_in(self, length: int) -> Spans:
        return intersection(self.speech, ((0, length),))

    def scored_in(self, length: int) -> Spans:
        return ((0, length),) if self.scored is None else intersection(self.scored, ((0, length),))

    def between(self, start: int, end: int | None) -> "Labels":
        """Those of a part of the recording, on that part's own clock."""

        def cut(spans: Spans) -> Spans:
            first = bisect.bisect_right(spans, start, key=lambda span: span[1])
            last = len(spans) if end is None else bisect.bisect_left(spans, end, key=lambda span: span[0])
            return tuple(
                (max(begin - start, 0), min(stop, end or stop) - start) for begin, stop in spans[first:last]
            )

        return replace(self, speech=cut(self.speech), scored=self.scored and cut(self.scored))

    def on_frames(self, frame: float, length: int) -> tuple[Flags, Flags]:
        """For each whole frame in `length` samples, whether it is speech, and whether it is scored."""
        count = int(length // frame)
        return frames_inside(self.speech, frame, count), frames_inside(self.scored_in(length), frame, count)


@dataclass(frozen=True)
class FrameCounts:
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0
    rejections: int = 0

    def __add__(self, other: "FrameCounts") -> "FrameCounts":
        return FrameCounts(
            self.hits + other.hits,
            self.false_alarms + other.false_alarms,
            self.misses + other.misses,
            self.rejections + other.rejections,
        )

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.hits, 2 * self.hits + self.false_alarms + self.misses)

    @property
    def false_alarm_rate(self) -> float | None:
        return _ratio(self.false_alarms, self.false_alarms + self.rejections)

    @property
    def miss_rate(self) -> float | None:
        return _ratio(self.misses, self.hits + self.misses)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def count_frames(truth: Flags, said: Flags) -> FrameCounts:
    rejections, false_alarms, misses, hits = np.bincount(2 * truth + said, minlength=4).tolist()
    return FrameCounts(hits, false_alarms, misses, rejections)
