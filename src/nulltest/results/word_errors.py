"""Word errors as the matrix and the turn benchmark store them, and their comparison."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Literal, NamedTuple, Self, TypeVar

import msgspec
import numpy as np

from nulltest.results.paired import Change, ClipRow, Paired, Rate
from nulltest.results.plain import Record
from nulltest.scoring.loops import KEPT_REPEATS
from nulltest.scoring.text import Normalizer, find_normalizer
from nulltest.scoring.verdicts import Comparison, Verdict
from nulltest.scoring.words import WordCounts, align

_COUNTS = ("wer_substitutions", "wer_deletions", "wer_insertions", "wer_ref_words")


class WordRow(ClipRow, kw_only=True):
    """What a recognizer made of a clip. The counts are None if it failed, or if there is no reference."""

    backend: str
    stt: str
    reference: str | None
    hypothesis: str | None
    status: Literal["ok", "failed"]
    reason: str | None
    wer: float | None
    wer_substitutions: int | None
    wer_deletions: int | None
    wer_insertions: int | None
    wer_ref_words: int | None
    loop: bool | None
    # The errors that verdicts leave out. A row has it wherever the first releases would have flagged a loop.
    loop_errors: int | None = None

    def is_scored(self) -> bool:
        return self.wer_ref_words is not None

    def errors(self) -> int:
        return (self.wer_substitutions or 0) + (self.wer_deletions or 0) + (self.wer_insertions or 0)

    def judged_errors(self) -> int:
        """The errors with each loop cut short."""
        errors = (self.wer_substitutions or 0) + (self.wer_deletions or 0) + (self.wer_insertions or 0)
        if not self.loop:
            return errors
        if self.loop_errors is None:
            return _errors_by_counts(self, None)
        return errors - self.loop_errors

    def has_unmeasured_loop(self) -> bool:
        """The first releases only flagged a loop. It can be measured later if the row kept its text."""
        return bool(self.loop) and self.loop_errors is None

    def words(self) -> int:
        return self.wer_ref_words or 0

    def score(self, normalizer: Normalizer) -> None:
        """Counts the errors in its hypothesis."""
        if self.reference is None or self.hypothesis is None:
            return
        alignment = align(self.reference, self.hypothesis, normalizer)
        counts = alignment.counts
        self.wer = counts.wer
        self.wer_substitutions = counts.substitutions
        self.wer_deletions = counts.deletions
        self.wer_insertions = counts.insertions
        self.wer_ref_words = counts.ref_words
        self.loop_errors = alignment.loop_errors()
        self.loop = bool(self.loop_errors)

    def measure_loop(self, language: str, normalizer: str) -> None:
        """For a stored row with an unmeasured loop. Its counts stay as they are."""
        if self.hypothesis:
            alignment = align(self.reference or "", self.hypothesis, find_normalizer(language, normalizer))
            self.loop_errors = min(alignment.loop_errors() or 0, self.wer_insertions or 0)
            self.loop = bool(self.loop_errors)


Row = TypeVar("Row", bound=WordRow)


class WordErrors(Record, kw_only=True):
    """A total. All of it is None if nothing was scored."""

    wer: float | None
    wer_substitutions: int | None
    wer_deletions: int | None
    wer_insertions: int | None
    wer_ref_words: int | None

    @classmethod
    def of(cls, counts: WordCounts | None) -> Self:
        return cls(
            wer=counts.wer if counts else None,
            wer_substitutions=counts.substitutions if counts else None,
            wer_deletions=counts.deletions if counts else None,
            wer_insertions=counts.insertions if counts else None,
            wer_ref_words=counts.ref_words if counts else None,
        )


def total_counts(scored: Sequence[WordRow]) -> WordCounts | None:
    if not scored:
        return None
    return WordCounts(*(sum(map(attrgetter(name), scored)) for name in _COUNTS))


def judged_wer(scored: Sequence[WordRow], counts: WordCounts | None) -> float | None:
    """`counts` is their total."""
    if not (counts and counts.ref_words):
        return None
    left_out = sum(row.errors() - row.judged_errors() for row in scored if row.loop)
    return (counts.errors - left_out) / counts.ref_words


def word_error_rate(margin: float) -> Rate[Row]:
    """The figure that verdicts rest on."""
    return Rate(WordRow.judged_errors, WordRow.words, margin, counts_without_whole=True)


def loop_rate() -> Rate[Row]:
    """The share of clips with a loop. It has no tie: loops are too rare for one to be shown."""
    return Rate(attrgetter("loop"), lambda _: 1, margin=0, is_share=True)


def has_loops(paired: Paired[Row]) -> bool:
    return any(row.loop or partner.loop for row, partner in paired.pairs)


def has_unmeasured_loops(paired: Paired[Row]) -> bool:
    return any(
        row.has_unmeasured_loop() or partner.has_unmeasured_loop()
        for row, partner in paired.pairs
        if row.loop or partner.loop
    )


def under_one_rule(paired: Paired[Row]) -> Paired[Row]:
    """If some loop cannot be measured, every loop on both sides is judged by its counts alone."""
    if not has_unmeasured_loops(paired):
        return paired
    pairs = [(_by_counts(row, partner), _by_counts(partner, row)) for row, partner in paired.pairs]
    return replace(paired, pairs=pairs)


def _by_counts(row: Row, partner: Row) -> Row:
    if not _is_flagged(row):
        return row
    kept = _errors_by_counts(row, None if _is_flagged(partner) else partner)
    return msgspec.structs.replace(row, loop=True, loop_errors=row.errors() - kept)


def _errors_by_counts(looped: WordRow, sound: WordRow | None) -> int:
    """A guess at the errors with the loop cut short: it loses no more words than were said, and adds a few.

    Counts cannot tell a loop from a second talker, so as many insertions stay as the other arm has without a loop.
    """
    talker = (sound.wer_insertions or 0) if sound else 0
    inserted = looped.wer_insertions or 0
    errors = looped.errors() - inserted + min(inserted, talker + KEPT_REPEATS)
    return min(errors, talker + max(looped.words(), KEPT_REPEATS))


def _is_flagged(row: WordRow) -> bool:
    return bool(row.loop) or row.loop_errors is not None


def heeding_loops(words: Comparison, loops: Comparison | None) -> Comparison:
    """An arm that is shown to loop more is never better, nor a tie."""
    if loops and loops.verdict == "worse" and words.verdict in ("better", "tie"):
        return replace(words, verdict="cannot tell", cause="more loops")
    return words


class WordComparison(NamedTuple):
    words: Comparison
    # These are None if neither arm looped.
    loops: Comparison | None
    without_loops: Comparison | None  # Of the words, on the clips where neither did.

    @property
    def rests_on_loops(self) -> bool:
        return self.without_loops is not None and self.without_loops.verdict != self.words.verdict


def compare_words(paired: Paired[Row], metric: Rate[Row], family: float) -> WordComparison:
    if not has_loops(paired):
        return WordComparison(paired.compare(metric, family), None, None)
    paired = under_one_rule(paired)
    loops = paired.compare(loop_rate(), family)
    rest = paired.only(lambda row, partner: not (row.loop or partner.loop))
    words = heeding_loops(paired.compare(metric, family), loops)
    return WordComparison(words, loops, rest.compare(metric, family))


class LoopChange(Record, kw_only=True):
    """In the share of clips on which the recognizer looped."""

    delta: float | None
    interval: tuple[float, float] | None
    verdict: Verdict

    @classmethod
    def of(cls, loops: Comparison | None) -> Self | None:
        return cls(delta=loops.delta, interval=loops.interval, verdict=loops.verdict) if loops else None


class WerChange(Change, kw_only=True):
    delta: float | None = msgspec.field(name="werDelta")
    interval: tuple[float, float] | None = msgspec.field(name="werDeltaInterval")


class FinalLatency(Record):
    """A streaming recognizer's wait for its final transcripts, in milliseconds."""

    mean: float
    p50: float
    p90: float

    @classmethod
    def of(cls, waits_ms: Sequence[float]) -> Self | None:
        if not waits_ms:
            return None
        return cls(float(np.mean(waits_ms)), *np.percentile(waits_ms, [50, 90]).tolist())
