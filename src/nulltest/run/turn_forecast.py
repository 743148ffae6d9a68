"""The forecast of a turn study. Which audio reaches the recognizer is known only once the detector has run."""

from collections.abc import Sequence

from nulltest.base.hashes import digest
from nulltest.run.engine import Engine
from nulltest.run.forecast import Forecast
from nulltest.run.inputs import Input
from nulltest.run.turn_inputs import timeline, transcribed_part
from nulltest.run.turn_work import Done, TurnWork
from nulltest.scoring.frames import LABEL_RATE


def forecast_turns(work: TurnWork, inputs: Sequence[Input]) -> Forecast:
    """Until a pipeline has run, it counts as one call of the recognizer for each turn."""
    forecast = Forecast(work.bench, bounded=not work.recognizers)
    for item in inputs:
        truth = timeline(item, work.turn_gap_ms)
        reference, length = transcribed_part(item, truth, work.wer_turns)
        turns = max(1, sum(turn[0][0] < length for turn in truth.turns))
        for backend in work.backends:
            forecast.add(item, backend, work.detectors)
            for recognizer in work.recognizers if reference is not None else ():
                made = work.bench.cache.get(_note(work, item, backend, recognizer))
                for call in range(turns * (2 - backend.is_raw) if made is None else made):
                    seconds = length / LABEL_RATE / turns
                    forecast.count(recognizer, (item.digest, backend.id, call), seconds, made is not None)
    return forecast


def note_transcribed(work: TurnWork, item: Input, done: Done) -> None:
    for backend in work.backends:
        for recognizer in work.recognizers:
            rows = [
                row for row in done.pipelines if (row["backend"], row["stt"]) == (backend.id, recognizer.id)
            ]
            if rows and all(row["status"] == "ok" for row in rows):
                work.bench.cache.put(
                    _note(work, item, backend, recognizer), sum(row["segments"] for row in rows)
                )


def _note(work: TurnWork, item: Input, backend: Engine, recognizer: Engine) -> str:
    gate = [work.detectors[0].key, work.endpointers[0][0].behaviour(), work.wer_turns, work.turn_gap_ms]
    return digest("transcribed", item.digest, backend.key, backend.spec.wet, recognizer.key, gate)
