"""The degraded audio that every arm receives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nulltest.audio.levels import to_db
from nulltest.base.errors import InputError
from nulltest.base.files import safe_name
from nulltest.base.hashes import digest
from nulltest.base.lazy import lazy
from nulltest.conditions.condition import Condition
from nulltest.conditions.librivad import Mixture
from nulltest.conditions.signal import Signal
from nulltest.data.corpus import Clip
from nulltest.data.sounds import Sounds
from nulltest.results.records import InputFacts
from nulltest.scoring.frames import Labels

TAG_LENGTH = 10


@dataclass(eq=False)
class Input:
    """A clip in a condition. The audio is made again when needed, which costs less than storing it."""

    clip: Clip
    condition: Condition | Mixture
    sounds: Sounds
    seed: int
    known_facts: InputFacts | None = None  # Once it has been checked.

    @property
    def facts(self) -> InputFacts:
        assert self.known_facts
        return self.known_facts

    @property
    def digest(self) -> str:
        return self.facts.input_sha256

    @lazy
    def tag(self) -> str:
        """Names how it is made. Unlike its digest, this is the same on every machine."""
        return f"n{digest(self.recipe(), self.condition.name)[:TAG_LENGTH]}"

    @property
    def file_stem(self) -> str:
        return f"{safe_name(self.clip.id)}.{safe_name(self.condition.name)}.{self.tag}"

    def recipe(self) -> list[object]:
        clip, steps = self.clip, self.condition.definition()
        drawn_from = [collection.digest for collection in self.condition.collections(self.sounds)]
        recipe: list[object] = [
            clip.id,
            clip.audio_identity(),
            steps,
            drawn_from,
            self.seed if steps else None,
        ]
        if clip.labels and isinstance(self.condition, Condition) and self.condition.finds_speech:
            recipe.append(clip.labels.speech)
        return recipe

    def measure(self) -> InputFacts:
        signal = self.condition.apply(self.clip, self.sounds, self.seed)
        return InputFacts(
            input_sha256=signal.audio.digest(),
            seconds=signal.audio.seconds,
            sample_rate=signal.audio.rate,
            headroom_gain_db=to_db(signal.headroom_gain),
            draws=list(signal.draws),
            far_end_sha256=None if signal.far_end is None else signal.far_end.digest(),
        )

    def signal(self) -> Signal:
        signal = self.condition.apply(self.clip, self.sounds, self.seed)
        if signal.audio.digest() != self.digest:
            raise InputError(
                f"{self.clip.source.name}, or a sound mixed into it, changed during the run. Run again."
            )
        return signal


def inputs_of(
    clips: Sequence[Clip], conditions: Sequence[Condition], sounds: Sounds, seed: int
) -> list[Input]:
    def silenced(clip: Clip) -> Clip:
        return replace(
            clip, reference="", drafted_by=None, labels=Labels((), "none needed: there is no speech")
        )

    return [
        Input(silenced(clip) if condition.is_speechless else condition.staged(clip), condition, sounds, seed)
        for condition in conditions
        for clip in clips
    ]
