"""The forecast of a turn study. Which audio reaches the recognizer is known only once the detector has run."""

import itertools
import math
from collections.abc import Sequence

from nulltest.engines.endpointers.machine import JUDGED_MS
from nulltest.engines.endpointers.settings import Endpointer
from nulltest.run import keys
from nulltest.run.endpointing import resets
from nulltest.run.engine import Engine
from nulltest.run.forecast import Forecast
from nulltest.run.inputs import Input
from nulltest.run.session import Session
from nulltest.scoring.frames import LABEL_RATE
from nulltest.scoring.turns import Timeline
from nulltest.studies.turns.inputs import timeline, transcribed_part
from nulltest.studies.turns.lineup import PreparedEndpointer
from nulltest.studies.turns.work import Follower


def sending_notices(follower: Follower, inputs: Sequence[Input]) -> list[str]:
    """One for each hosted recognizer. A pipeline's segments never overlap, so it sends no moment twice."""
    hosts = {each.id: each.service.host for each in follower.lineup.recognizers if each.service}
    if not hosts:
        return []
    parts = (
        transcribed_part(item, timeline(item, follower.turn_gap_ms), follower.wer_turns) for item in inputs
    )
    samples = sum(length for reference, length in parts if reference is not None)
    pipelines = sum(_pipelines(each) * len(follower.transcribed(each)) for each in follower.lineup.backends)
    minutes = math.ceil(10 * samples * pipelines / LABEL_RATE / 60) / 10
    return [
        f"Sending at most {minutes:,.1f} minutes of audio to {recognizer} at {host}: "
        "only what the endpointer lets through. Ctrl-C stops, and nothing answered is sent again."
        for recognizer, host in hosts.items()
    ]


def forecast_turns(follower: Follower, inputs: Sequence[Input]) -> Forecast:
    lineup = follower.lineup
    forecast = Forecast(follower.session, bounded=not (lineup.recognizers or lineup.turn_models))
    for item in inputs:
        truth = timeline(item, follower.turn_gap_ms)
        for backend in lineup.backends:
            forecast.add(item, backend, follower.listeners(item))
            _count_endpointers(forecast, follower, item, backend, truth)
            _count_recognizers(forecast, follower, item, backend, truth)
    return forecast


def _count_endpointers(
    forecast: Forecast, follower: Follower, item: Input, backend: Engine, truth: Timeline
) -> None:
    for named, endpointer in itertools.product(follower.lineup.detectors, follower.lineup.endpointers):
        detector = follower.networks.detector_for(item, named, endpointer.settings)
        silences = _silences(truth, endpointer.settings)
        count_endpointer(forecast, follower.session, item, backend, detector, endpointer, silences)


def count_endpointer(
    forecast: Forecast,
    session: Session,
    item: Input,
    backend: Engine,
    detector: Engine,
    endpointer: PreparedEndpointer,
    silences: int,
) -> None:
    """What it adds: a second pass of a detector that it resets, and the turn model's call at each silence."""
    settings, model = endpointer
    asked = session.cache.get(keys.turn_model_calls(backend, item, detector, settings, model))
    task = (item.digest, backend.id, detector.key, keys.speech_settings(settings))
    if resets(detector, settings):
        forecast.count(detector, task, item.facts.seconds, asked is not None)
    if model:
        for call in range(silences if asked is None else asked):
            forecast.count(model, (*task, call), JUDGED_MS / 1000, asked is not None)


def _count_recognizers(
    forecast: Forecast, follower: Follower, item: Input, backend: Engine, truth: Timeline
) -> None:
    """Until a pipeline has run, it counts as one call of the recognizer for each turn."""
    reference, length = transcribed_part(item, truth, follower.wer_turns)
    if reference is None:
        return
    turns = max(1, sum(turn[0][0] < length for turn in truth.turns))
    seconds = length / LABEL_RATE / turns
    for recognizer, detector in itertools.product(follower.lineup.recognizers, follower.transcribed(backend)):
        made = follower.session.cache.get(follower.calls_key(item, backend, detector, recognizer, length))
        for call in range(turns * _pipelines(backend) if made is None else made):
            forecast.count(
                recognizer, (item.digest, backend.id, detector.id, call), seconds, made is not None
            )


def _pipelines(backend: Engine) -> int:
    return 1 if backend.is_raw else 2


def _silences(truth: Timeline, settings: Endpointer) -> int:
    """A turn model is asked whenever speech stops for long enough. Until a run has shown when, the labels say."""
    least = settings.silence_ms * LABEL_RATE / 1000
    pauses = (start - end for turn in truth.turns for (_, end), (start, _) in itertools.pairwise(turn))
    return len(truth.turns) + sum(pause >= least for pause in pauses)
