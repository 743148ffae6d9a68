"""Word errors.

Conventions: counts add, and the rate is derived from their sum. An empty reference is kept: its
insertions count, and on its own it has no rate. The number of reference words is that of the reference's plain
reading, whichever reading the hypothesis agrees with.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rapidfuzz.distance import Editops, Levenshtein

from nulltest.base.languages import ENGLISH
from nulltest.scoring.loops import loop_errors
from nulltest.scoring.readings.joins import misspelled_words
from nulltest.scoring.readings.passages import Side, improved, usable, vocabulary
from nulltest.scoring.readings.search import Step
from nulltest.scoring.readings.transcript import Reading, Transcript
from nulltest.scoring.text import Normalizer, find_normalizer

MAX_CHARACTERS = 500_000  # Of one text, as alignment is quadratic. This is some ten hours of speech.


@dataclass(frozen=True)
class WordCounts:
    """Substitutions, deletions and insertions against a number of reference words."""

    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    ref_words: int = 0

    def __add__(self, other: "WordCounts") -> "WordCounts":
        return WordCounts(
            self.substitutions + other.substitutions,
            self.deletions + other.deletions,
            self.insertions + other.insertions,
            self.ref_words + other.ref_words,
        )

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def wer(self) -> float | None:
        return self.errors / self.ref_words if self.ref_words else None


@dataclass(frozen=True)
class Alignment:
    counts: WordCounts
    said: Sequence[str]  # The plain reading of the reference.
    heard: Sequence[str]  # And of the hypothesis.
    steps: Callable[
        [], list[Step]
    ]  # Word by word, in the readings that agree best. Made only when asked for.

    def loop_errors(self) -> int | None:
        return loop_errors(self.said, self.heard, self.counts.insertions)

    @property
    def is_loop(self) -> bool:
        return bool(self.loop_errors())


def count_errors(
    reference: str, hypothesis: str, language: str = ENGLISH, normalizer: str = "default"
) -> WordCounts:
    """Counts an error only where no reading of the two texts agrees."""
    return align(reference, hypothesis, find_normalizer(language, normalizer)).counts


def align(reference: str, hypothesis: str, normalizer: Normalizer) -> Alignment:
    return _aligned(_reference(reference, normalizer), normalizer.read(hypothesis, False), normalizer)


@functools.lru_cache(maxsize=256)
def _reference(text: str, normalizer: Normalizer) -> Transcript:
    """Every arm is scored against the same reference."""
    return normalizer.read(text, True)


def align_hypotheses(first: str, second: str, normalizer: Normalizer) -> Alignment:
    """Neither is a transcriber's, so words in brackets count in both."""
    return _aligned(normalizer.read(first, False), normalizer.read(second, False), normalizer)


def _aligned(said: Transcript, heard: Transcript, normalizer: Normalizer) -> Alignment:
    edits = _edits_between(said.words, heard.words)
    counts = _counted(edits, len(said.words))

    def plain_steps() -> list[Step]:
        return _steps(edits, said.words, heard.words)

    if counts.errors:
        ours, theirs = _usable_readings(said, heard, normalizer)
        if ours or theirs:
            steps = improved(plain_steps(), Side(said, ours), Side(heard, theirs))
            return Alignment(_counted_steps(steps, len(said.words)), said.words, heard.words, lambda: steps)
    return Alignment(counts, said.words, heard.words, plain_steps)


def _usable_readings(
    said: Transcript, heard: Transcript, normalizer: Normalizer
) -> tuple[list[Reading], list[Reading]]:
    """Of each text, the readings that the other has the words for."""
    if not (said.readings or heard.readings or normalizer.joins):
        return [], []
    our_words, their_words = vocabulary(said.words, said.readings), vocabulary(heard.words, heard.readings)
    ours, theirs = [], []
    if normalizer.joins:
        ours = normalizer.joins(said.slots, their_words) + misspelled_words(said.slots, heard.slots)
        theirs = normalizer.joins(heard.slots, our_words) + misspelled_words(heard.slots, said.slots)
    our_words |= vocabulary([], ours)
    their_words |= vocabulary([], theirs)
    return ours + usable(said.readings, their_words), theirs + usable(heard.readings, our_words)


def _steps(edits: Editops, said: Sequence[str], heard: Sequence[str]) -> list[Step]:
    return [
        Step(ours, theirs, block.tag == "equal")
        for block in edits.as_opcodes()
        for ours, theirs in zip_longest(
            said[block.src_start : block.src_end], heard[block.dest_start : block.dest_end], fillvalue=""
        )
    ]


def _counted(edits: Editops, ref_words: int) -> WordCounts:
    tags = [edit.tag for edit in edits]
    return WordCounts(tags.count("replace"), tags.count("delete"), tags.count("insert"), ref_words)


def _counted_steps(steps: Sequence[Step], ref_words: int) -> WordCounts:
    errors = [step for step in steps if not step.agrees]
    # A long reading can have more wrong words than the reference is counted to have. The rest are insertions.
    substitutions = min(sum(bool(step.said and step.heard) for step in errors), ref_words)
    deletions = min(sum(not step.heard for step in errors), ref_words - substitutions)
    return WordCounts(substitutions, deletions, len(errors) - substitutions - deletions, ref_words)


def _edits_between(reference: Sequence[str], hypothesis: Sequence[str]) -> Editops:
    codes: dict[str, int] = {}
    coded = [[codes.setdefault(word, len(codes)) for word in words] for words in (reference, hypothesis)]
    return Levenshtein.editops(*coded)
