"""The diagnosis's work on one call: every set-up, the moments that they dispute, and the evidence of a cause."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nulltest.base.errors import EngineFault
from nulltest.base.hashes import digest
from nulltest.results.diagnosis.records import (
    CallRow,
    Dispute,
    Evidence,
    Hearing,
    Setup,
    Stretches,
)
from nulltest.run.endpointing import Endpointing, clock_of
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.silero_networks import Networks
from nulltest.run.streams import Streams
from nulltest.scoring.causes import Line
from nulltest.scoring.frames import LABEL_RATE, Scores, Spans
from nulltest.scoring.parties import ChannelFault, line_of
from nulltest.scoring.unlabelled import Heard, disputes, overlaps, shared_turns, waits
from nulltest.studies.turns.lineup import Lineup, PreparedEndpointer

_HASH_LENGTH = 16


class Arm(NamedTuple):
    backend: Engine
    detector: Engine
    endpointer: PreparedEndpointer

    @property
    def setup(self) -> Setup:
        return Setup(self.backend.id, self.detector.id, self.endpointer.settings.id)


class Listened(NamedTuple):
    arm: Arm
    block: float
    scores: Scores
    heard: Heard


@dataclass(frozen=True)
class Diagnosed:
    item: Input
    row: CallRow
    listened: Sequence[Listened]  # For each arm. Empty if any failed.


def audio_id(item: Input) -> str:
    return digest(item.digest, item.facts.far_end_sha256)[:_HASH_LENGTH]


@dataclass(frozen=True)
class Examiner:
    lineup: Lineup  # Only those that can run.
    networks: Networks
    silero: Engine  # It says whether the background is speech.

    @property
    def arms(self) -> list[Arm]:
        lineup = self.lineup
        return list(
            itertools.starmap(Arm, itertools.product(lineup.backends, lineup.detectors, lineup.endpointers))
        )

    def listener(self, item: Input, arm: Arm) -> Engine:
        return self.networks.detector_for(item, arm.detector, arm.endpointer.settings)

    def examine(self, streams: Streams) -> Diagnosed:
        item, clip = streams.item, streams.item.clip
        row = CallRow(
            id=clip.id,
            speaker=clip.speaker,
            recording=clip.recording,
            condition=item.condition.name,
            audio=audio_id(item),
            seconds=item.facts.seconds,
            replies=None,
            sounds=[],
            shared_turns=[],
            hearings=[],
            disputes=[],
            evidence=Evidence(),
            causes=[],
        )
        try:
            line, row.channel_fault = self._line(streams)
            listened = self._listened(streams, line.replies or ())
        except EngineFault as fault:
            row.failed, row.reason = fault.culprit or self.silero.id, fault.reason
            return Diagnosed(item, row, [])
        everyone = [each.heard for each in listened]
        row.replies = None if line.replies is None else _in_seconds(line.replies)
        row.sounds = _in_seconds(line.sounds)
        row.shared_turns = [shared_turns(everyone[0], each) for each in everyone]
        row.hearings = [_hearing(*each, line) for each in zip(everyone, waits(everyone), strict=True)]
        row.disputes = _disputes(everyone)
        row.evidence = _evidence(line)
        row.causes = [] if row.channel_fault == "swapped" else line.causes
        return Diagnosed(item, row, listened)

    def _line(self, streams: Streams) -> tuple[Line, ChannelFault | None]:
        raw, clip = streams.behind(self.lineup.backends[0]), streams.item.clip
        signal = raw.signal()
        far_end = None if signal.far_end is None else clip.source.audible(signal.far_end)
        return line_of(signal.audible(), far_end, raw.scores(self.silero), self.silero.block)

    def _listened(self, streams: Streams, replies: Spans) -> list[Listened]:
        item = streams.item
        behind = {backend: streams.behind(backend) for backend in self.lineup.backends}
        found = []
        for arm in self.arms:
            stream, listener = behind[arm.backend], self.listener(item, arm)
            endpointing = Endpointing(stream, listener, stream.scores(listener))
            with (arm.endpointer.model or arm.detector).blamed():
                openings = endpointing.openings(*arm.endpointer)
                scores = endpointing.scores_under(arm.endpointer.settings)
            heard = Heard(openings, clock_of(arm.backend, item.facts.sample_rate), replies, _length(item))
            found.append(Listened(arm, listener.block, scores, heard))
        return found


def _length(item: Input) -> int:
    return round(item.facts.seconds * LABEL_RATE)


def _hearing(heard: Heard, own_waits: Spans, line: Line) -> Hearing:
    openings, sounds = heard.openings, line.sounds
    turns = np.minimum(np.column_stack([openings.onset, openings.quiet, openings.ended]), heard.length)
    was_heard = overlaps(sounds, heard.speech)
    return Hearing(
        turns=[(onset, quiet, ended) for onset, quiet, ended in (turns / LABEL_RATE).round(2).tolist()],
        interruptions=_in_seconds(heard.interruptions.values()),
        soft_interruptions=sum(map(line.could_be_background, heard.interruptions.values())),
        held_open=_in_seconds(heard.held_open),
        waits=_in_seconds(own_waits),
        unheard=_in_seconds(sound for sound, is_heard in zip(sounds, was_heard, strict=True) if not is_heard),
    )


def _disputes(everyone: Sequence[Heard]) -> list[Dispute]:
    return [
        Dispute(start=start, end=end, kind=kind, rival=place, by_rival=by_rival, heard_by_both=heard_by_both)
        for place, rival in enumerate(everyone[1:], 1)
        for span, kind, by_rival, heard_by_both in disputes(everyone[0], rival)
        for start, end in _in_seconds([span])
    ]


def _evidence(line: Line) -> Evidence:
    measured = {
        "caller_dbfs": line.caller_dbfs,
        "drop_db": line.drop_db,
        "background_db": line.background_db,
        "speech_share": line.speech_share,
        "steadiness": line.steadiness,
        "echo_match": line.echo.match if line.echo else None,
        "echo_delay_ms": line.echo.delay_ms if line.echo else None,
    }
    return Evidence(**{name: round(value, 3) for name, value in measured.items() if value is not None})


def _in_seconds(spans: Iterable[tuple[int, int]]) -> Stretches:
    return [(round(start / LABEL_RATE, 2), round(end / LABEL_RATE, 2)) for start, end in spans]
