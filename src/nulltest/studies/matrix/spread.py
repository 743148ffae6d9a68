"""The default draw from the standard corpus: ten clips for each condition, from across all 30 speakers.

A pooled verdict's evidence is its speakers, so this decides more than the same ten clips in every condition would,
from as many calls. A condition's clips follow from the seed and its name alone, never from the other conditions.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from msgspec import structs

from nulltest.audio.reading import SUFFIXES
from nulltest.base.errors import InputError
from nulltest.base.files import files_under
from nulltest.base.hashes import digest
from nulltest.conditions.condition import STANDARD, Condition
from nulltest.data.corpus import Corpus, shuffled
from nulltest.data.sounds import Sounds
from nulltest.data.standard import SPEAKERS, clips_of, corpus_with, standard_corpus, standard_speakers
from nulltest.engines.spec import EngineSpec
from nulltest.results.records import CorpusRecord
from nulltest.run.inputs import Input, inputs_of
from nulltest.studies.config import MatrixConfig, Settings
from nulltest.studies.material import check_standard
from nulltest.studies.records import corpus_record

_CLIPS_A_SPEAKER = 3  # Most speakers have this many of a typical length.
_NOTE = (
    f"Each condition has its own {SPEAKERS} clips, and every backend hears those. So compare backends within a "
    f"condition. To compare conditions with each other, give --speakers {SPEAKERS}, which puts the same clips in all."
)


def is_spread(config: MatrixConfig) -> bool:
    return config.corpus is None and config.speakers is None and config.clips is None


def draw(condition: str, seed: int) -> dict[str, int]:
    """The condition's speakers, and which of each one's clips it takes, from 0.

    The speakers are dealt out to the standard conditions in rounds, so that all are heard equally often.
    """
    speakers = standard_speakers()
    if condition not in STANDARD:
        chosen = shuffled(speakers, seed, lambda speaker: f"{condition} {speaker}")[:SPEAKERS]
        return {speaker: int(digest(seed, condition, speaker), 16) % _CLIPS_A_SPEAKER for speaker in chosen}
    turn, hand = divmod(STANDARD.index(condition), len(speakers) // SPEAKERS)
    order = shuffled(speakers, seed, lambda speaker: f"round {turn} {speaker}")
    return dict.fromkeys(order[hand * SPEAKERS :][:SPEAKERS], turn % _CLIPS_A_SPEAKER)


@dataclass(frozen=True)
class Spread:
    corpus: Corpus  # Every clip that some condition has.
    ids: Mapping[str, list[str]]  # By condition.
    seed: int

    @classmethod
    def over(cls, conditions: Sequence[Condition], settings: Settings[MatrixConfig]) -> Self:
        check_standard(settings)
        seed = settings.values.seed
        order = functools.cache(lambda speaker: clips_of(speaker, seed))
        ids = {
            each.name: sorted(order(speaker)[place] for speaker, place in draw(each.name, seed).items())
            for each in conditions
        }
        corpus = corpus_with({name for names in ids.values() for name in names})
        notes = [*corpus.notes, _NOTE] if len(conditions) > 1 else corpus.notes
        return cls(replace(corpus, notes=notes, language=settings.values.language), ids, seed)

    def inputs(self, conditions: Sequence[Condition], sounds: Sounds) -> list[Input]:
        clips = {clip.id: clip for clip in self.corpus.clips}
        return [
            item
            for each in conditions
            for item in inputs_of([clips[name] for name in self.ids[each.name]], [each], sounds, self.seed)
        ]

    def record(self) -> CorpusRecord:
        """Its hash tells it from a run that put all of these clips in every condition."""
        whole = corpus_record(self.corpus)
        sha256 = digest(whole.sha256, sorted(self.ids.items()))
        return structs.replace(whole, sha256=sha256, clips_a_condition=SPEAKERS)

    def check_files(self, backend: EngineSpec, conditions: Sequence[Condition], sounds: Sounds) -> None:
        """Refuses audio that was processed elsewhere from the same ten clips in every condition."""
        if backend.processed is None:
            return
        names = " ".join(file.name.lower() for file in files_under(backend.processed, SUFFIXES))
        if all(item.tag in names for item in self.inputs(conditions, sounds)):
            return
        same_ten = inputs_of(standard_corpus(None, None, self.seed).clips, conditions, sounds, self.seed)
        others = (item for item in same_ten if item.clip.id not in self.ids[item.condition.name])
        if any(item.tag in names for item in others):
            raise InputError(
                f"{backend.processed}: holds other clips than this run draws. They were saved from the same clips "
                f"in every condition. Give the --speakers and --clips of that run, "
                f"or --speakers {SPEAKERS} if it had none."
            )
