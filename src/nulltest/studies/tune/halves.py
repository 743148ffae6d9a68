"""The split into the speakers who choose and those who judge, and counts laid out by speaker and condition."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nulltest.base.errors import InputError
from nulltest.conditions.condition import Condition
from nulltest.data.corpus import Clip, Corpus, shuffled
from nulltest.data.sounds import Sounds
from nulltest.results.tune.summary import Split
from nulltest.run.inputs import Input, inputs_of
from nulltest.scoring.verdicts import Values


def speaker_of(clip: Clip) -> str:
    """Where speakers are unknown, a recording counts as one."""
    return clip.speaker or clip.recording


def split_speakers(corpus: Corpus, seed: int) -> Split:
    """The held-out half gets an odd speaker."""
    order = shuffled(set(map(speaker_of, corpus.clips)), seed, "half {}".format)
    if len(order) < 2:
        raise InputError(
            f"{corpus.name}: has one speaker, and the tuner chooses on some and reports on others. "
            "Give it ten or more."
        )
    return Split(sorted(order[: len(order) // 2]), sorted(order[len(order) // 2 :]))


@dataclass(frozen=True)
class Half:
    inputs: Sequence[Input]
    speakers: Sequence[str]
    conditions: Sequence[str]

    def table(self, counts: Iterable[tuple[Input, Values | None]], width: int) -> Values:
        """With an axis each for the counts, the speakers and the conditions. A failure makes them NaN."""
        rows = {name: index for index, name in enumerate(self.speakers)}
        totals = np.zeros((width, len(self.speakers), len(self.conditions)))
        for item, own in counts:
            totals[:, rows[speaker_of(item.clip)], self.conditions.index(item.condition.name)] += (
                np.nan if own is None else own
            )
        return totals

    def totals(self, table: Values) -> dict[str, list[int]]:
        """A table's counts in each condition, without the speakers who have a failure there."""
        return dict(zip(self.conditions, np.nansum(table, axis=1).T.astype(int).tolist(), strict=True))

    def seconds(self) -> float:
        """Of its clips, each counted once."""
        return sum({item.clip.id: item.facts.seconds for item in self.inputs}.values())


class Halves(NamedTuple):
    choosing: Half
    held_out: Half

    def inputs(self) -> list[Input]:
        return [*self.choosing.inputs, *self.held_out.inputs]

    def sizes(self) -> tuple[int, int]:
        return len(self.choosing.speakers), len(self.held_out.speakers)


def halves_of(
    clips: Sequence[Clip],
    split: Split,
    conditions: Sequence[Condition],
    sounds: Sounds,
    seed: int,
    prepared: Callable[[list[Clip]], Sequence[Clip]] = lambda clips: clips,
) -> Halves:
    """Clips are dealt out before they are `prepared`, so that nothing composed of them can mix the halves."""

    def half(speakers: set[str]) -> Half:
        dealt = [clip for clip in clips if speaker_of(clip) in speakers]
        own = prepared(dealt) if dealt else []
        names = [each.name for each in conditions]
        return Half(inputs_of(own, conditions, sounds, seed), sorted(set(map(speaker_of, own))), names)

    return Halves(half(set(split.choosing)), half(set(split.held_out)))
