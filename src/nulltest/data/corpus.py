"""Clips, corpora, and seeded subsets of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from nulltest.audio.align import measure_lag, shifted
from nulltest.audio.levels import at_active_level, from_db
from nulltest.audio.reading import OVERRUN_S, Span, channel_count, read_audio
from nulltest.audio.samples import Audio
from nulltest.base.errors import InputError
from nulltest.base.hashes import digest
from nulltest.data.sources import Source
from nulltest.scoring.frames import LABEL_RATE, Labels

STANDARD_LEVEL_DBFS = -26.0
PAIR_SLACK_S = 0.25
_ALIGNED_ON_S = 60

Item = TypeVar("Item")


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

    @property
    def recording(self) -> str:
        return self.origin or self.source.name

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
        audio = read_audio(path, self.channel, self.span)
        if self.level_dbfs is None:
            return audio
        return at_active_level(audio, from_db(self.level_dbfs))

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
        return (
            None
            if self.agent_channel is None
            else read_audio(self.source.path(), self.agent_channel, self.span)
        )

    def audio_identity(self) -> list[object]:
        part = [self.span, self.agent_channel, self.least_channels]
        return [
            self.source.digest(),
            self.channel,
            self.level_dbfs,
            *(part if part != [None, None, 1] else []),
        ]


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
