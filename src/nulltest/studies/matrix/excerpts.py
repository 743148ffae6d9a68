"""The clips that carry each cell's result, as a bounded set of excerpts to hear."""

import base64
import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nulltest.audio import opus
from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault
from nulltest.base.lazy import lazy
from nulltest.results.excerpt_zip import pack
from nulltest.results.matrix.excerpt_archive import ARCHIVE, Entry, Trace
from nulltest.results.matrix.excerpt_choice import CLIPS_PER_CELL, Pair, choices
from nulltest.results.matrix.records import MatrixRow, MatrixRun
from nulltest.run import keys
from nulltest.run.cache import Key
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input
from nulltest.run.listeners import stored_scores
from nulltest.run.session import Session
from nulltest.run.streams import Stream, Streams, over_inputs
from nulltest.scoring.frames import LABEL_RATE, Spans
from nulltest.scoring.text import Normalizer, find_normalizer
from nulltest.scoring.words import align_hypotheses

BUDGET_BYTES = 16_500_000  # In a page's base64 that is 22 MB, which leaves 3 MB for the rest.
MOST_SECONDS = 12
_STEP_SECONDS = 3  # Excerpts start on this grid, so that backends often share the raw sound.


@dataclass(frozen=True)
class _Sound:
    """A stretch of a backend's output, or of that minus the input."""

    output: str  # Its digest.
    minus: str | None
    start: float
    seconds: float

    @property
    def bitrate(self) -> int:
        return opus.RESIDUAL_BITRATE if self.minus else opus.SPEECH_BITRATE

    @lazy
    def key(self) -> Key[str]:
        return keys.excerpt(self.output, self.minus, self.start, self.seconds)

    @property
    def name(self) -> str:
        return f"{self.key.digest[:16]}.opus"


@dataclass(frozen=True)
class _Excerpt:
    item: Input
    backend: Engine
    arms: Mapping[Engine, _Sound]  # Raw, the baseline and the backend.
    residual: _Sound | None  # None where the output is the input.

    @property
    def sounds(self) -> list[tuple[Engine, _Sound]]:
        return [*self.arms.items(), *([(self.backend, self.residual)] if self.residual else [])]


def make_excerpts(
    session: Session,
    inputs: Sequence[Input],
    backends: Sequence[Engine],
    detectors: Sequence[Engine],
    run: MatrixRun,
    rows: Sequence[MatrixRow],
) -> dict[str, str | bytes]:
    """Files for the run's folder, by their paths in it."""
    by_input: dict[Input, list[_Excerpt]] = defaultdict(list)
    for excerpt in _within_budget(_wanted(session, inputs, backends, run, rows)):
        by_input[excerpt.item].append(excerpt)
    if not by_input:
        return {}
    sounds: dict[str, bytes] = {}
    for _, made in over_inputs(
        session,
        "Cutting excerpts",
        by_input,
        lambda streams: _sounds_of(session, streams, by_input[streams.item]),
    ):
        sounds |= made
    entries = [
        _entry(session, excerpt, detectors)
        for excerpts in by_input.values()
        for excerpt in excerpts
        if all(sound.name in sounds for _, sound in excerpt.sounds)
    ]
    return {ARCHIVE: pack(entries, sounds)}


def _wanted(
    session: Session,
    inputs: Sequence[Input],
    backends: Sequence[Engine],
    run: MatrixRun,
    rows: Sequence[MatrixRow],
) -> Iterator[_Excerpt]:
    """Every cell's first clip, then every cell's second. In each round the cells that moved most come first."""
    items = {(item.clip.id, item.condition.name): item for item in inputs}
    engines = {engine.id: engine for engine in backends}
    normalizer = find_normalizer(run.language, run.normalizer)
    cells = sorted(choices(run, rows).values(), key=lambda choice: -abs(choice.total))
    carriers = [choice.carriers for choice in cells]
    seen = set()
    for pair in (pairs[rank] for rank in range(CLIPS_PER_CELL) for pairs in carriers if rank < len(pairs)):
        item = items[pair.row.place]
        backend = engines[pair.row.backend]
        if (item, backend) in seen:
            continue
        seen.add((item, backend))
        start = _start(pair, normalizer)
        seconds = min(MOST_SECONDS, item.facts.seconds - start)
        outputs = {
            arm: Streams(session, item).behind(arm).known_output() or ""
            for arm in (*(each for each in backends if each.is_raw), engines[run.baseline], backend)
        }
        if seconds > 0 and all(outputs.values()):
            arms = {arm: _Sound(output, None, start, seconds) for arm, output in outputs.items()}
            changed = outputs[backend] != item.digest
            residual = _Sound(outputs[backend], item.digest, start, seconds) if changed else None
            yield _Excerpt(item, backend, arms, residual)


def _start(pair: Pair, normalizer: Normalizer) -> float:
    """Of a long clip, where the two transcripts differ most. Words have no times, so they are spread evenly."""
    seconds = pair.row.seconds
    if seconds <= MOST_SECONDS:
        return 0.0
    steps = align_hypotheses(pair.partner.hypothesis or "", pair.row.hypothesis or "", normalizer).steps()
    words_before = np.cumsum([0, *(bool(step.said) for step in steps)])
    times = np.array([words_before[at] + 0.5 for at, step in enumerate(steps) if not step.agrees]) * seconds
    times = np.minimum(times / max(words_before[-1], 1), seconds)
    starts = np.append(np.arange(0, seconds - MOST_SECONDS, _STEP_SECONDS), seconds - MOST_SECONDS)
    inside = np.searchsorted(times, starts + MOST_SECONDS, "right") - np.searchsorted(times, starts)
    best = starts[inside == inside.max()]
    run_of_best = best[best <= best[0] + MOST_SECONDS]
    return float(run_of_best[(len(run_of_best) - 1) // 2]) if len(times) else 0.0


def _within_budget(wanted: Iterator[_Excerpt]) -> Iterator[_Excerpt]:
    kept: set[_Sound] = set()
    spent = 0
    for excerpt in wanted:
        new = {sound for _, sound in excerpt.sounds} - kept
        cost = sum(opus.expected_bytes(sound.seconds, sound.bitrate) for sound in new)
        if spent + cost <= BUDGET_BYTES:
            kept |= new
            spent += cost
            yield excerpt


def _sounds_of(session: Session, streams: Streams, excerpts: Sequence[_Excerpt]) -> dict[str, bytes]:
    """Of one input. An enhancer runs again only if the audio cache has dropped its output."""
    made = {}
    for excerpt in excerpts:
        stream = functools.cache(streams.behind)
        for arm, sound in excerpt.sounds:
            sha256 = session.cache.get(sound.key)
            content = session.audio.get_encoded(sha256) if sha256 else None
            if content is None and (audio := _cut(stream(arm), sound)):
                content = opus.encoded(audio, sound.bitrate)
                session.cache.put(sound.key, session.audio.put_encoded(content))
            if content:
                made[sound.name] = content
    return made


def _cut(stream: Stream, sound: _Sound) -> Audio | None:
    """None unless these are the very samples that were scored."""
    try:
        if stream.output_digest != sound.output:
            return None
    except EngineFault:
        return None
    rate = stream.output.rate
    part = slice(round(sound.start * rate), round((sound.start + sound.seconds) * rate))
    samples = stream.output.samples[part]
    return Audio(samples - stream.signal().audio.samples[part] if sound.minus else samples, rate)


def _entry(session: Session, excerpt: _Excerpt, detectors: Sequence[Engine]) -> Entry:
    item = excerpt.item
    own = excerpt.arms[excerpt.backend]
    labels = item.clip.labels and item.clip.labels.between(
        round(own.start * LABEL_RATE), round((own.start + own.seconds) * LABEL_RATE)
    )

    def in_seconds(spans: Spans | None) -> list[tuple[float, float]] | None:
        if spans is None:
            return None
        return [(round(start / LABEL_RATE, 3), round(end / LABEL_RATE, 3)) for start, end in spans]

    traces = (_trace(session, excerpt, detector) for detector in detectors if detector.status == "ok")
    return Entry(
        id=item.clip.id,
        condition=item.condition.name,
        backend=excerpt.backend.id,
        input_sha256=item.digest,
        start=own.start,
        seconds=own.seconds,
        sounds={arm.id: sound.name for arm, sound in excerpt.arms.items()},
        residual=excerpt.residual.name if excerpt.residual else None,
        speech=in_seconds(labels.speech if labels else None),
        scored=in_seconds(labels.scored if labels else None),
        trace=next(traces, None),
    )


def _trace(session: Session, excerpt: _Excerpt, detector: Engine) -> Trace | None:
    """From the cache alone: a detector that did not hear the clip in the run is not called for it now."""
    own = excerpt.arms[excerpt.backend]
    block = detector.block / LABEL_RATE
    first, last = int(own.start / block), int(np.ceil((own.start + own.seconds) / block))
    scores = {}
    for arm, sound in excerpt.arms.items():
        if (stored := stored_scores(session, detector, sound.output)) is not None:
            part = stored[first:last]
            scores[arm.id] = base64.b64encode(np.rint(255 * part.clip(0, 1)).astype("u1").tobytes()).decode()
    if not scores:
        return None
    return Trace(vad=detector.id, block_seconds=block, offset=first * block - own.start, scores=scores)
