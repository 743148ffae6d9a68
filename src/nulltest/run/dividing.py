"""Divides the streams of a study into jobs, so that the workers finish together."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.pool import Worker
from nulltest.run.session import Session
from nulltest.run.streams import Streams

Result = TypeVar("Result")
Share = tuple[Input, Sequence[Engine]]

_LONGEST_SHARED_S = 600  # Each job holds its own copy of its input.


def over_backends(
    session: Session,
    title: str,
    inputs: Sequence[Input],
    backends: Sequence[Engine],
    job: Callable[[Streams, Sequence[Engine]], Iterable[Result]],
) -> list[Result]:
    """`job` gives a result for each backend that it is handed. They come back by input, then by backend."""

    def work(worker: Worker, share: Share) -> dict[tuple[Input, Engine], Result]:
        item, its_backends = share
        made = job(Streams(session, item, worker), its_backends)
        return {(item, backend): result for backend, result in zip(its_backends, made, strict=True)}

    shares = _shares(inputs, backends, len(session.pool.workers))
    unfinished = Counter(item for item, _ in shares)
    results: dict[tuple[Input, Engine], Result] = {}
    session.progress.start(title, len(unfinished))
    for (item, _), made in session.pool.map(work, shares):
        results |= made
        unfinished[item] -= 1
        if not unfinished[item]:
            session.progress.advance()
    return [results[item, backend] for item in inputs for backend in backends]


def _shares(inputs: Sequence[Input], backends: Sequence[Engine], workers: int) -> list[Share]:
    """An input is one job, so that it is mixed once and Whisper hears its streams together.

    The longest few come last, as a job for each backend. They keep the other workers busy during the last whole job.
    """
    short = [item for item in inputs if item.facts.seconds <= _LONGEST_SHARED_S]
    last = dict.fromkeys(heapq.nlargest(workers - 1, short, key=lambda item: item.facts.seconds))
    slowest_first = sorted(backends, key=lambda backend: -backend.probe.rtf if backend.probe else 0)
    whole: list[Share] = [(item, backends) for item in inputs if item not in last]
    return whole + [(item, [backend]) for backend in slowest_first for item in last]
