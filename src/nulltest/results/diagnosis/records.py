"""A diagnosis's run.json and its rows. Times are seconds from the start of the call."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from nulltest.base.hashes import digest
from nulltest.results.paired import ClipRow
from nulltest.results.plain import Record
from nulltest.results.reading import read_rows, read_run
from nulltest.results.records import EngineRecord, Run, TimedRecord
from nulltest.results.turns.record import EndpointerRecord
from nulltest.scoring.causes import Cause
from nulltest.scoring.parties import ChannelFault

CALL_ROWS, DIAGNOSIS = "calls.jsonl", "diagnosis.json"

Stretches: TypeAlias = list[tuple[float, float]]
Channels: TypeAlias = Literal["two", "mono", "identical", "agent not given"]
Mark: TypeAlias = Literal["caller", "not the caller", "cannot tell"]


class Setup(Record):
    """The ids of what listens to the caller. A run's first set-up stands for what the user runs today."""

    backend: str
    vad: str
    endpointer: str


class Hearing(Record, kw_only=True):
    """What one set-up made of one call."""

    turns: list[tuple[float, float, float]]  # Where speech began and stopped, and where the turn was ended.
    interruptions: Stretches  # For each reply that it would stop, the sound that first does so.
    soft_interruptions: int  # Those of them whose level could be the background's.
    held_open: Stretches  # The parts of the replies in which it takes the caller to be speaking.
    waits: Stretches  # Before a reply: from the caller's last speech to the end of the turn.
    unheard: Stretches  # Those of the call's `sounds` for which it did not open.


class Dispute(Record, kw_only=True):
    """A moment at which the first set-up and another disagree. Whether the caller speaks in it settles that."""

    start: float
    end: float
    kind: Literal["interruption", "turn"]  # Only one of them would stop this reply, or hears this turn.
    rival: int  # The other set-up's place in the run's list.
    by_rival: bool  # Whether the rival is the one that would stop the reply, or hears the turn.
    heard_by_both: bool = False  # Of an interruption: the other hears it too, but as too short to stop for.


class Evidence(Record, kw_only=True):
    """Measured on the two channels. A figure is None where the call has too little to measure it on."""

    caller_dbfs: float | None = None
    drop_db: float | None = None  # How much quieter the caller is in one part of the call than in the rest.
    background_db: float | None = None  # While the caller is silent, against the caller's level.
    speech_share: float | None = None  # Of that time, how much Silero takes for speech.
    steadiness: float | None = None  # How long its pitches last: near 1 for a tone, and near 0 for speech.
    echo_match: float | None = None  # How closely it follows the agent's channel, as a correlation.
    echo_delay_ms: float | None = None


class CallRow(ClipRow, kw_only=True):
    audio: str  # A hash of both channels, which no renaming changes.
    seconds: float
    replies: Stretches | None  # None if it is not known when the agent speaks.
    sounds: Stretches  # Between replies: what stands out as a voice by its level and pitch alone.
    shared_turns: list[int]  # For each set-up, how many turns both it and the first one hear.
    hearings: list[Hearing]  # One for each of the run's set-ups. Empty if any of them failed on this call.
    disputes: list[Dispute]
    evidence: Evidence
    causes: list[Cause]
    channel_fault: ChannelFault | None = None
    failed: str | None = None  # The engine's id.
    reason: str | None = None

    @property
    def talker(self) -> str:
        return self.speaker or self.recording


class Marks(Record, kw_only=True):
    """The file that the page saves. All but `marks` says which moments they belong to."""

    nulltest: Literal["marks"]
    format_version: int
    calls: str  # A hash of every call's audio.
    setups: list[Setup]
    seed: int
    sample: str  # A hash of the disputed moments, in their order.
    marks: dict[str, Mark]  # By the moment's id. One that was skipped is absent.


class DiagnosisRun(Run, kw_only=True):
    detectors: list[TimedRecord]
    endpointers: list[EndpointerRecord]
    turn_models: list[EngineRecord]
    setups: list[Setup]
    calls: int
    channels: Channels
    arguments: dict[str, list[str]]  # By config key: the words that repeat this run on a command line.
    marks: Marks | None = None


@dataclass(frozen=True)
class StoredDiagnosis:
    run: DiagnosisRun
    calls: list[CallRow]


class Moment(NamedTuple):
    """What a listener is asked about. It does not say which set-up heard it."""

    id: str
    call: CallRow
    start: float
    end: float


def moment_id(call: CallRow, dispute: Dispute) -> str:
    return f"{call.audio}@{dispute.start:.2f}-{dispute.end:.2f}"


def fair_order(calls: Iterable[CallRow], seed: int) -> list[Moment]:
    """Every disputed moment once. Any first few are a fair sample of them all, and of any part of them."""
    moments = {
        (name := moment_id(call, each)): Moment(name, call, each.start, each.end)
        for call in calls
        for each in call.disputes
    }
    return sorted(moments.values(), key=lambda moment: digest(seed, moment.id))


def read_diagnosis(folder: Path) -> StoredDiagnosis:
    run = read_run(folder, DiagnosisRun)
    return StoredDiagnosis(run, read_rows(folder / CALL_ROWS, CallRow, run.calls))
