"""What a study tells of its calls. Times are samples on the labels' clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nulltest.results.timelines.records import MomentKind
from nulltest.run.inputs import Input
from nulltest.scoring.frames import Scores, Spans
from nulltest.scoring.turns import Openings


@dataclass(frozen=True)
class FollowedSetup:
    backend: str
    vad: str
    endpointer: str
    threshold: float
    block: float  # The length of a score's block.
    scores: Scores
    openings: Openings
    moments: Mapping[MomentKind, Sequence[tuple[float, float]]]


@dataclass(frozen=True, eq=False)
class FollowedCall:
    item: Input
    replies: Spans | None  # None if it is not known when the agent speaks.
    speech: Spans | None  # The caller's, if it is labelled.
    setups: Sequence[FollowedSetup]


@dataclass(frozen=True)
class Asked:
    """A moment for the user to mark."""

    id: str
    item: Input
    start: float
    end: float
    reference: Spans  # Where this caller surely speaks, best first.
