"""The turn benchmark's run.json."""

from typing import Any

import msgspec

from nulltest.results.folder import PIPELINE_ROWS, TRUTH_ROWS, TURN_ROWS
from nulltest.results.plain import Record
from nulltest.results.records import CorpusRecord, EngineRecord, EngineStatus, Run, TimedRecord


class ConversationCorpus(CorpusRecord, kw_only=True):
    composed: bool  # From separate clips.
    warnings: list[str] | None = None  # About its labels. They open the answer.


class EndpointerRecord(Record, kw_only=True):
    id: str
    name: str | None = None  # A shared record repeats the id here.
    label: str
    status: EngineStatus
    reason: str | None
    settings: dict[str, Any]


class SweepAxes(Record):
    """What the totals in the sweep's file are of."""

    settings: list[tuple[float, int, int]]  # The threshold, and the start and the silence in ms.
    arms: list[tuple[str, str | None]]  # A backend and a detector. The ideal detector is None.


class RowCounts(Record):
    truths: int = msgspec.field(name=TRUTH_ROWS)
    turns: int = msgspec.field(name=TURN_ROWS)
    pipelines: int = msgspec.field(name=PIPELINE_ROWS)


class WithoutText(Record):
    warnings: list[str]


class TurnRun(Run, kw_only=True):
    language: str
    normalizer: str
    corpus: ConversationCorpus
    detectors: list[TimedRecord]
    endpointers: list[EndpointerRecord]
    turn_models: list[EngineRecord]
    recognizers: list[EngineRecord]
    sweep: SweepAxes
    rows: RowCounts
    # Such a folder is for keeping in a repository: its rows are compressed, and it has no sweep.
    without_text: WithoutText | None = None
    counts_only: bool = False  # Its names are stand-ins, too.
