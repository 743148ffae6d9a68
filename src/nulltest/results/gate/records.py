"""The gate's result. `nulltest compare --format json` prints it, and docs/formats.md explains its keys."""

from typing import Literal, NamedTuple, TypeAlias

import msgspec

from nulltest.results.paired import ClusterBy
from nulltest.results.plain import Record
from nulltest.scoring.text import Unit
from nulltest.scoring.verdicts import Cause, Verdict

EngineKind: TypeAlias = Literal["backend", "stt", "vad", "endpointer"]
SideName: TypeAlias = Literal["baseline", "candidate"]
Failure: TypeAlias = Literal["regression", "not shown"]
Problem: TypeAlias = Literal["missing", "no rows", "not streamed", "failed clips", "failed", "blocked"]


class EngineKey(NamedTuple):
    kind: EngineKind
    id: str


class Arm(msgspec.Struct, frozen=True, omit_defaults=True):
    """One with a recognizer has word errors, and one without has the figures of turns or frames."""

    backend: str
    vad: str | None = None
    endpointer: str | None = None
    pipeline: str | None = None
    stt: str | None = None

    def engines(self) -> list[EngineKey]:
        ids: dict[EngineKind, str | None] = {
            "backend": self.backend,
            "stt": self.stt,
            "vad": self.vad,
            "endpointer": self.endpointer,
        }
        return [EngineKey(kind, name) for kind, name in ids.items() if name is not None]


class Finding(Record, kw_only=True):
    """A figure of one arm, before and after."""

    arm: Arm
    paired_with: Arm
    condition: str | None  # None for the pool of all conditions.
    figure: str
    baseline: float | None
    candidate: float | None
    # Of words, if either run looped: the two with each loop cut short, of which `delta` is the difference.
    judged: tuple[float | None, float | None] | None = None
    of: float  # So many words, turns, minutes or frames.
    delta: float | None
    delta_interval: tuple[float, float] | None
    verdict: Verdict
    cause: Cause | None
    rests_on_loops: bool | None = None  # Only figures of words have it.
    changed: bool  # On any clip.
    failure: Failure | None


class Gap(Record):
    """Something that could not be compared, and so fails the gate."""

    problem: Problem
    side: SideName
    kind: EngineKind | Literal["condition"]
    id: str
    reason: str | None
    rows: int  # That failed.


class Unpaired(Record):
    """An engine that is left out without failing the gate."""

    kind: EngineKind
    id: str
    why: str


class ChangedEngine(Record):
    kind: EngineKind
    id: str
    parts: list[str]


class Families(Record):
    """How many figures share the chance of error."""

    pooled: int
    cells: int


class Origin(Record):
    path: str
    created: str
    hardware: str
    versions: dict[str, str]


class Decision(Record, kw_only=True):
    format_version: int
    study: Literal["compare"]
    compared: str  # The study of both runs.
    passed: bool
    baseline: Origin
    candidate: Origin
    unit: Unit
    clustered_by: ClusterBy
    clusters: int
    families: Families
    margins: dict[str, float]  # By figure.
    # For each figure that failed, the narrowest margin that it would pass. Without an interval there is none.
    margins_shown: dict[str, float | None]
    gaps: list[Gap]
    unpaired: list[Unpaired]
    changed_engines: list[ChangedEngine]
    warnings: list[str]
    results: list[Finding]
    loops_by_counts: bool = False  # An earlier release flagged some loop, and its text is gone.
