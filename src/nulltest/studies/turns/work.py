"""The turn benchmark's work on one input: every backend, detector and endpointer, and then the pipelines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from nulltest.base.backends import RAW
from nulltest.base.errors import EngineFault
from nulltest.results.plain import extended
from nulltest.results.turns.record import SweepAxes
from nulltest.results.turns.rows import Pipeline, PipelineRow, TruthRow, TurnRow
from nulltest.run import keys
from nulltest.run.cache import Key
from nulltest.run.endpointing import Endpointing, clock_of
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.keys import Heard
from nulltest.run.session import Session
from nulltest.run.silero_networks import Networks
from nulltest.run.streams import BackendFault, Stream, Streams, answer_of
from nulltest.scoring.frames import LABEL_RATE, Scores, Spans, frames_inside, intersection, size_of
from nulltest.scoring.sweep import GRID, TOTALS, sweep
from nulltest.scoring.text import Normalizer
from nulltest.scoring.turns import Clock, Openings, Timeline
from nulltest.scoring.verdicts import Values
from nulltest.studies.timelines.calls import FollowedCall, FollowedSetup
from nulltest.studies.turns.inputs import timeline, transcribed_part
from nulltest.studies.turns.lineup import Lineup, PreparedEndpointer
from nulltest.studies.turns.rows import Endpointed, truth_row, turn_row
from nulltest.studies.turns.timelines import followed_setup
from nulltest.studies.word_rows import word_row

_IDEAL_BLOCK = LABEL_RATE // 100
_SHORTEST_SEGMENT = LABEL_RATE // 20


@dataclass
class InputRows:
    """All that one input gives."""

    truth: TruthRow
    call: FollowedCall  # For the page.
    turns: list[TurnRow] = field(default_factory=list)
    pipelines: list[PipelineRow] = field(default_factory=list)
    sweeps: list[Values] = field(default_factory=list)  # In the order of `Follower.sweep_axes`.


@dataclass(frozen=True)
class Follower:
    """Follows a caller's turns through every arm."""

    session: Session
    lineup: Lineup  # Only those that can run.
    networks: Networks
    normalizer: Normalizer
    turn_gap_ms: float
    wer_turns: int

    def follow(self, streams: Streams) -> InputRows:
        truth = timeline(streams.item, self.turn_gap_ms)
        setups: list[FollowedSetup] = []
        call = FollowedCall(streams.item, truth.agent, truth.speech, setups)
        rows = InputRows(truth_row(streams.item, truth), call)
        raw = streams.behind(self.lineup.backends[0])
        for backend in self.lineup.backends:
            stream = raw if backend.is_raw else streams.behind(backend)
            scores = self._scores(stream)
            arms = self._arms(stream, scores)
            rows.sweeps += [_swept(stream, truth, each, scores[each]) for each in self.lineup.detectors]
            rows.turns += [turn_row(stream, truth, arm) for arm in arms]
            setups += filter(None, (followed_setup(truth, arm) for arm in arms))
            for arm in arms:
                if arm.endpointer is self.lineup.endpointers[0] and arm.detector in self.transcribed(backend):
                    rows.pipelines += self._pipelines(raw, stream, truth, arm)
        rows.sweeps.append(_ideally_swept(truth))
        return rows

    def sweep_axes(self) -> SweepAxes:
        arms = [
            (backend.id, detector.id)
            for backend in self.lineup.backends
            for detector in self.lineup.detectors
        ]
        return SweepAxes(list(GRID), [*arms, (RAW, None)])

    def listeners(self, item: Input) -> list[Engine]:
        """The named detectors, which the sweep uses, and any that an endpointer runs in their place."""
        substitutes = (
            self.networks.detector_for(item, detector, endpointer.settings)
            for detector in self.lineup.detectors
            for endpointer in self.lineup.endpointers
        )
        return list(dict.fromkeys([*self.lineup.detectors, *substitutes]))

    def transcribed(self, backend: Engine) -> Sequence[Engine]:
        """The recognizer is slow, so it hears every detector on raw, but only the first behind an enhancer."""
        return self.lineup.detectors if backend.is_raw else self.lineup.detectors[:1]

    def calls_key(
        self, item: Input, backend: Engine, named: Engine, recognizer: Engine, length: int
    ) -> Key[int]:
        """Of the number of calls that a set-up's pipelines made, for the next forecast."""
        settings = self.lineup.endpointers[0].settings
        detector = self.networks.detector_for(item, named, settings)
        return keys.recognizer_calls(backend, item, detector, settings, recognizer, length)

    def _scores(self, stream: Stream) -> dict[Engine, Scores | EngineFault]:
        listeners = self.listeners(stream.item)
        try:
            return {each: answer_of(stream.scores, each) for each in listeners}
        except BackendFault as fault:
            return dict.fromkeys(listeners, fault)

    def _arms(self, stream: Stream, scores: dict[Engine, Scores | EngineFault]) -> list[Endpointed]:
        """For each named detector and each endpointer."""
        endpointings = {
            listener: own if isinstance(own, EngineFault) else Endpointing(stream, listener, own)
            for listener, own in scores.items()
        }
        found = []
        for detector in self.lineup.detectors:
            for endpointer in self.lineup.endpointers:
                listener = self.networks.detector_for(stream.item, detector, endpointer.settings)
                endpointing = endpointings[listener]
                found.append(Endpointed(detector, endpointer, _opened(endpointing, endpointer), endpointing))
        return found

    def _pipelines(
        self, raw: Stream, stream: Stream, truth: Timeline, arm: Endpointed
    ) -> Iterator[PipelineRow]:
        """Each turn that the endpointer lets through is one call to the recognizer, as in an agent."""
        item, backend = stream.item, stream.backend
        reference, length = transcribed_part(item, truth, self.wer_turns)
        if reference is None:
            return
        sources: dict[Pipeline, Stream] = (
            {"raw": raw} if backend.is_raw else {"enhanced": stream, "split": raw}
        )

        def row(recognizer: Engine, pipeline: Pipeline) -> PipelineRow:
            if isinstance(arm.openings, EngineFault):
                failed = word_row(item, backend, recognizer, reference, arm.openings, self.normalizer)
                return extended(failed, PipelineRow, pipeline=pipeline, vad=arm.detector.id)
            segments = _with_known_words(arm.openings.segments(arm.endpointer.prefix, length), item, truth)
            heard, finals_ms = _transcribed(sources[pipeline], recognizer, segments)
            return extended(
                word_row(item, backend, recognizer, reference, heard, self.normalizer),
                PipelineRow,
                pipeline=pipeline,
                vad=arm.detector.id,
                segments=len(segments),
                passed_seconds=size_of(segments) / LABEL_RATE,
                finals_ms=finals_ms,
            )

        for recognizer in self.lineup.recognizers:
            rows = [row(recognizer, pipeline) for pipeline in sources]
            if all(each.status == "ok" for each in rows):
                calls = sum(each.segments or 0 for each in rows)
                self.session.cache.put(self.calls_key(item, backend, arm.detector, recognizer, length), calls)
            yield from rows


def _swept(stream: Stream, truth: Timeline, detector: Engine, scores: Scores | EngineFault) -> Values:
    if isinstance(scores, EngineFault):
        return np.full((len(GRID), len(TOTALS)), math.nan, "<f4")
    clock = clock_of(stream.backend, stream.item.facts.sample_rate)
    return np.array(sweep(truth, scores, detector.block, clock), "<f4")


def _ideally_swept(truth: Timeline) -> Values:
    """The ideal detector's scores are the labels."""
    scores = frames_inside(truth.speech, _IDEAL_BLOCK, truth.length // _IDEAL_BLOCK).astype(np.float32)
    return np.array(sweep(truth, scores, _IDEAL_BLOCK, Clock()), "<f4")


def _opened(endpointing: Endpointing | EngineFault, endpointer: PreparedEndpointer) -> Openings | EngineFault:
    if isinstance(endpointing, EngineFault):
        return endpointing
    try:
        return endpointing.openings(endpointer.settings, endpointer.model)
    except EngineFault as fault:
        return EngineFault(fault.reason, endpointer.settings.id)


def _with_known_words(segments: Spans, item: Input, truth: Timeline) -> Spans:
    """Without those that hold only speech that nobody transcribed, whose words would count as errors."""
    if not (item.clip.stretches and truth.unscored):
        return segments
    return tuple(
        segment
        for segment in segments
        if intersection((segment,), truth.speech) or not intersection((segment,), truth.unscored)
    )


def _transcribed(
    source: Stream, recognizer: Engine, segments: Spans
) -> tuple[Heard | EngineFault, list[float]]:
    """The segments' words in one text, and a streaming recognizer's wait for each of them."""
    if recognizer.status != "ok":
        return EngineFault(str(recognizer.reason), recognizer.id), []
    rate = source.item.facts.sample_rate
    cuts = [
        slice(round(start * rate / LABEL_RATE), round(end * rate / LABEL_RATE))
        for start, end in segments
        if end - start >= _SHORTEST_SEGMENT
    ]
    try:
        parts = [source.transcript(recognizer, cut) for cut in cuts]
    except EngineFault as fault:
        return fault, []
    text = " ".join(filter(None, (part.text.strip() for part in parts)))
    return Heard(text), [part.final_ms for part in parts if part.final_ms is not None]
