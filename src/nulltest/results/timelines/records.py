"""What a run keeps of its calls for the page. Times are in seconds from the start of a call."""

from enum import StrEnum
from typing import TypeAlias

from nulltest.results.plain import Record

Stretch: TypeAlias = tuple[float, float]


class MomentKind(StrEnum):
    """What happened in a stretch of a call, under one set-up."""

    # Known from labels.
    FALSE_BARGE_IN = "falseBargeIn"
    INTERRUPTED_REPLY = "interruptedReply"
    FALSE_START = "falseStart"
    HELD_OPEN = "heldOpen"
    CUTOFF = "cutoff"
    CUT_PAUSE = "cutPause"
    NEVER_ENDS = "neverEnds"
    MISSED_SHORT = "missedShort"
    MISSED_MEDIUM = "missedMedium"
    MISSED_LONG = "missedLong"
    CLIPPED = "clipped"
    ONSET = "onset"
    # Known without them.
    WAIT = "wait"
    INTERRUPTION = "interruption"
    OPEN_OVER_AGENT = "openOverAgent"
    DISPUTED = "disputed"
    UNHEARD = "unheard"
    BRIEF = "brief"
    # Suspected.
    BACKGROUND_VOICE = "backgroundVoice"
    ECHO = "echo"
    NOISE = "noise"
    QUIET_CALLER = "quietCaller"


# A figure adds up or averages the length of these, so the longest matter most. It counts the others.
TIMED_KINDS = frozenset(
    {MomentKind.HELD_OPEN, MomentKind.CLIPPED, MomentKind.ONSET, MomentKind.WAIT, MomentKind.OPEN_OVER_AGENT}
)


class Curve(Record):
    """Values from 0 to 1 at even steps."""

    step: float
    values: str  # A byte each, in base64.


class Piece(Record):
    """A stretch of a call that can be heard, and the names of its sounds."""

    start: float
    end: float
    caller: str
    agent: str | None  # None where the agent's channel is silent, or there is none.


class Lane(Record, kw_only=True):
    """What a set-up made of a call."""

    backend: str
    vad: str
    endpointer: str
    threshold: float
    scores: int  # Its place in the drawing's `scores`, which several lanes may share.
    turns: list[Stretch]
    moments: dict[MomentKind, list[Stretch]]


class Drawing(Record, kw_only=True):
    # A party's loudest sample in each step, as its share of the peak, to the power of 2/3 so that faint ones show.
    caller: Curve
    agent: Curve | None
    speech: list[Stretch] | None  # The caller's, if it is labelled.
    replies: list[Stretch] | None
    scores: list[Curve]
    lanes: list[Lane]


class Call(Record, kw_only=True):
    id: str
    condition: str
    seconds: float
    caller_peak: float  # The page plays and draws each party with this as full scale.
    agent_peak: float
    pieces: list[Piece]
    drawing: Drawing | None  # None if it is kept only for its moments to mark.


class Question(Record, kw_only=True):
    """A moment to mark. It says nothing of the set-ups."""

    id: str
    call: int  # Its place in `calls`.
    start: float
    end: float
    reference: Stretch | None  # The caller, elsewhere in that call.


class MomentCount(Record, kw_only=True):
    """Over all of the run's calls, kept or not."""

    backend: str
    vad: str
    endpointer: str
    condition: str
    counts: dict[MomentKind, int]


class Timelines(Record, kw_only=True):
    all_calls: int
    all_seconds: float
    context: float  # How much is heard before and after a moment.
    longest_play: float  # Of a longer moment, only this much is sure to have been kept.
    counts: list[MomentCount]
    calls: list[Call]
    questions: list[Question]
