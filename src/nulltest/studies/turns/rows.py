"""An input's truth and an endpointer's openings, as rows."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from nulltest.base.errors import EngineFault
from nulltest.results.paired import ClipRow
from nulltest.results.plain import extended
from nulltest.results.turns.rows import Stretches, TruthRow, TurnRow
from nulltest.run.endpointing import Endpointing, clock_of
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.streams import Stream
from nulltest.scoring.frames import LABEL_RATE, Spans
from nulltest.scoring.turns import Clock, Openings, Timeline, score_turns
from nulltest.studies.turns.lineup import PreparedEndpointer


class Endpointed(NamedTuple):
    """What an endpointer made of a detector's scores."""

    detector: Engine
    endpointer: PreparedEndpointer
    openings: Openings | EngineFault
    endpointing: Endpointing | EngineFault


def truth_row(item: Input, truth: Timeline) -> TruthRow:
    return extended(
        _clip_row(item),
        TruthRow,
        labels=item.clip.labels.source if item.clip.labels else None,
        turns=[_in_seconds(turn) for turn in truth.turns],
        agent=None if truth.agent is None else _in_seconds(truth.agent),
        scored=_in_seconds(truth.scored),
        **asdict(item.facts),
    )


def turn_row(stream: Stream, truth: Timeline, arm: Endpointed) -> TurnRow:
    detector, endpointer, openings, _ = arm
    failed = isinstance(openings, EngineFault)
    row = extended(
        _clip_row(stream.item),
        TurnRow,
        backend=stream.backend.id,
        vad=detector.id,
        endpointer=endpointer.settings.id,
        status="failed" if failed else "ok",
        reason=str(openings) if failed else None,
    )
    if isinstance(openings, Openings):
        clock = clock_of(stream.backend, stream.item.facts.sample_rate)
        row.scores = score_turns(truth, openings, clock, endpointer.prefix)
        row.events = _events(openings, clock)
    return row


def _clip_row(item: Input) -> ClipRow:
    clip = item.clip
    return ClipRow(id=clip.id, speaker=clip.speaker, recording=clip.recording, condition=item.condition.name)


def _in_seconds(spans: Spans) -> Stretches:
    return [(start / LABEL_RATE, end / LABEL_RATE) for start, end in spans]


def _events(openings: Openings, clock: Clock) -> list[list[float | None]]:
    starting = [openings.onset, openings.started, clock.known_at(openings.started)]
    ending = [openings.quiet, openings.ended, clock.known_at(openings.ended)]
    return [
        [None if math.isinf(edge) else round(edge / LABEL_RATE, 5) for edge in edges]
        for edges in np.column_stack([*starting, *ending]).tolist()
    ]
