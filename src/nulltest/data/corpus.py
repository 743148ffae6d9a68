"""Clips, corpora, and seeded subsets of them."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from nulltest.audio.activity import sounding
from nulltest.audio.align import measure_lag, shifted
from nulltest.audio.levels import at_active_level, from_db
from nulltest.audio.reading import OVERRUN_S, Span, channel_count, read_audio, seconds_of
from nulltest.audio.samples import Audio, fit
from nulltest.base.errors import InputError
from nulltest.base.hashes import digest
from nulltest.data.sources import Source
from nulltest.scoring.frames import LABEL_RATE, Labels, Spans, spans_from_seconds

STANDARD_LEVEL_DBFS = -26.0
PAIR_SLACK_S = 0.25
_ALIGNED_ON_S = 60
_LEAST_PART_S = 0.001

Item = TypeVar("Item")


@functools.lru_cache(maxsize=128)
def _levelled(path: Path, channel: int | None, span: Span | None, level_dbfs: float) -> Audio:
    """Levelling costs more than most conditions do. Only our own clips have a level, and they are short."""
    return at_active_level(read_audio(path, channel, span), from_db(level_dbfs))


@dataclass(frozen=True)
class AgentSide:
    """The other party of a call, in a file of its own."""

    source: Source
    delay_s: float = 0  # How long after the caller's file it starts.
    speech: Spans | None = None  # On the caller's clock, where a transcript says when the agent speaks.

    def beside(self, start_s: float, seconds: float) -> Audio:
        """That part of the call, with silence where the file has not begun or has ended."""
        path, begin = self.source.path(), start_s - self.delay_s
        first, last = max(begin, 0), min(begin + seconds, seconds_of(path))
        if last - first < _LEAST_PART_S:
            rate = read_audio(path, None, (0, _LEAST_PART_S)).rate
            return Audio(np.zeros(round(seconds * rate), np.float32), rate)
        part = read_audio(path, None, (first, last))
        late = np.pad(part.samples, (round((first - begin) * part.rate), 0))
        return Audio(fit(late, round(seconds * part.rate)), part.rate)


@dataclass(frozen=True)
class Clip:
    id: str
    source: Source
    speaker: str | None = None
    reference: str | None = None
    labels: Labels | None = None
    channel: int | None = None
    level_dbfs: float | None = None  # The active level to set. A user's audio keeps its own.
    groups: tuple[tuple[str, str], ...] = ()  # Strata, such as ("family", "babble").
    origin: str | None = None  # The recording behind it, where several files are mixtures of one.
    span: Span | None = None  # Its place in a longer recording.
    columns: tuple[tuple[str, str], ...] = ()  # What else the user's table says of it.
    drafted_by: str | None = None  # The model that made the reference, if one is known to have.
    agent_channel: int | None = None  # The other party, whose voice can come back as echo.
    least_channels: int = 1  # That its transcript, its table or --agent-channel counts on.
    words: tuple[tuple[int, int, str], ...] = ()  # With their times on the labels' clock, where known.
    clean: Source | None = None  # The same speech without the noise, in a paired corpus.
    agent_side: AgentSide | None = None  # In place of `agent_channel`, where each party has a file.
    stretches: tuple[
        tuple[int, int, str], ...
    ] = ()  # A timed transcript's cues or words, on the labels' clock.

    @property
    def recording(self) -> str:
        return self.origin or self.source.name

    @property
    def has_far_end(self) -> bool:
        return self.agent_side is not None or self.agent_channel is not None

    def check_labels(self, seconds: float) -> None:
        labels = self.labels
        if labels is None:
            return
        end = max([labels.length or 0, *(spans[-1][1] for spans in (labels.speech, labels.scored) if spans)])
        is_short = labels.length is not None and labels.length != round(seconds * LABEL_RATE)
        if is_short or end / LABEL_RATE > seconds + OVERRUN_S:
            raise InputError(
                f"{labels.file or self.id}: the labels run to {end / LABEL_RATE:.3f} s, but {self.source.name} "
                f"lasts {seconds:.3f} s. Check that they belong together, and that the times are in seconds."
            )

    def load(self) -> Audio:
        path = self.source.path()
        if self.least_channels > 1 and (count := channel_count(path)) < self.least_channels:
            raise InputError(
                f"{path}: has no channel {self.least_channels - 1}, as it has {count} and they count from 0. "
                "Check its transcript's channel, and --agent-channel."
            )
        if self.level_dbfs is None:
            return read_audio(path, self.channel, self.span)
        audio = _levelled(path, self.channel, self.span, self.level_dbfs)
        return Audio(audio.samples.copy(), audio.rate)

    def clean_speech(self) -> Audio:
        """The clean half of a pair, moved into line with the clip. Without one, the clip itself."""
        audio = self.load()
        if self.clean is None:
            return audio
        clean = read_audio(self.clean.path(), self.channel, self.span).at(audio.rate)
        if abs(clean.seconds - audio.seconds) > PAIR_SLACK_S:
            raise InputError(
                f"{self.clean.path()}: lasts {clean.seconds:.2f} s, but {self.source.name} lasts "
                f"{audio.seconds:.2f} s, so it is not its clean speech. Replace it, or remove it."
            )
        start, most = slice(_ALIGNED_ON_S * audio.rate), round(PAIR_SLACK_S * audio.rate)
        lag = measure_lag(audio.samples[start], clean.samples[start], most)
        return Audio(shifted(clean.samples, lag or 0, len(audio)), audio.rate)

    def far_end(self) -> Audio | None:
        if self.agent_side:
            start, end = self.span or (0, None)
            return self.agent_side.beside(start, (end or seconds_of(self.source.path())) - start)
        if self.agent_channel is None:
            return None
        return read_audio(self.source.path(), self.agent_channel, self.span)

    def agent_speech(self) -> Spans | None:
        """When the other party speaks: by its transcript, or else by its level. None if there is no other party."""
        if self.agent_side is None or self.agent_side.speech is None:
            far_end = self.far_end()
            return None if far_end is None else spans_from_seconds(sounding(self.source.audible(far_end)))
        start, end = self.span or (0, None)
        last = round((end or seconds_of(self.source.path())) * LABEL_RATE)
        return Labels(self.agent_side.speech, "").between(round(start * LABEL_RATE), last).speech

    def audio_identity(self) -> list[object]:
        part = [self.span, self.agent_channel, self.least_channels]
        return [
            self.source.digest(),
            self.channel,
            self.level_dbfs,
            *(part if part != [None, None, 1] else []),
            *([self.agent_side.source.digest(), self.agent_side.delay_s] if self.agent_side else []),
        ]


@dataclass(frozen=True)
class PassedOver:
    file: Path
    reason: str
    # "lost" was surely meant to be used. "material" is or may be audio, a transcript or labels.
    kind: Literal["lost", "material", "other"]


@dataclass(frozen=True)
class Corpus:
    name: str
    clips: Sequence[Clip]
    license: str | None = None
    notes: Sequence[str] = ()  # What a reader of the report should know.
    synthetic: bool = False
    language: str | None = None  # If it says so itself.
    problems: Sequence[str] = ()  # These stop a run.
    absent: Sequence[str] = ()  # Listed audio that is not there. A run counts these, and goes on.
    passed_over: Sequence[PassedOver] = ()  # Looked for only when a corpus is checked.


def shuffled(items: Iterable[Item], seed: int, name: Callable[[Item], str] = str) -> list[Item]:
    """An order in which no item's place relative to another depends on the rest."""
    return sorted(items, key=lambda item: digest(seed, name(item)))


def first_speakers(speakers: Iterable[str], count: int | None, seed: int) -> list[str]:
    order = shuffled(set(speakers), seed)
    if count is not None and count > len(order):
        raise InputError(
            f"--speakers {count}: the corpus has {len(order)} speakers. Ask for that many or fewer."
        )
    return order[:count]


def subset(clips: Sequence[Clip], speakers: int | None, each: int | None, seed: int) -> list[Clip]:
    """A larger subset holds every smaller one, and a chosen recording keeps all its mixtures.

    Where speakers are unknown, a recording counts as one.
    """
    if speakers is None and each is None:
        return list(clips)
    by_speaker = defaultdict(set)
    for clip in clips:
        by_speaker[clip.speaker or clip.recording].add(clip.origin or clip.id)
    chosen = {
        name
        for speaker in first_speakers(by_speaker, speakers, seed)
        for name in shuffled(by_speaker[speaker], seed)[:each]
    }
    return [clip for clip in clips if (clip.origin or clip.id) in chosen]
