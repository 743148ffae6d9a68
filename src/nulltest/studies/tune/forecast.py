"""The tuner's forecast. The challengers are not known yet, so the held-out half counts the costliest."""

from collections.abc import Sequence

from nulltest.run.forecast import Forecast
from nulltest.run.session import Session
from nulltest.studies.tune.candidates import rtf_of
from nulltest.studies.tune.engines import Engines
from nulltest.studies.tune.front_end import Choice
from nulltest.studies.tune.halves import Halves
from nulltest.studies.turns.forecast import count_endpointer

_SILENCES_A_SECOND = 0.2  # About how often a turn model is asked.


def count_words(forecast: Forecast, engines: Engines, halves: Halves, feeds: Sequence[Choice]) -> None:
    assert engines.recognizer
    for half, own in zip(halves, (feeds, _on_trial(feeds)), strict=True):
        for item in half.inputs:
            for feed in own:
                forecast.add(item, feed.recognizer_backend, [engines.recognizer])


def count_turns(
    forecast: Forecast, session: Session, engines: Engines, halves: Halves, feeds: Sequence[Choice]
) -> None:
    for half, own in zip(halves, (feeds, _on_trial(feeds)), strict=True):
        for item in half.inputs:
            silences = round(item.facts.seconds * _SILENCES_A_SECOND)
            for feed in own:
                listener = engines.listener_for(item, feed.detector)
                forecast.add(item, feed.backend, [listener])
                count_endpointer(forecast, session, item, feed.backend, listener, feed.endpointer, silences)


def _on_trial(feeds: Sequence[Choice]) -> list[Choice]:
    today, *others = feeds
    return [today, *sorted(others, key=lambda feed: rtf_of(feed.engines) or 0)[-1:]]
