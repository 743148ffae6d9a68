"""Word errors.

Conventions: counts add, and the rate is derived from their sum. An empty reference is kept: its
insertions count, and on its own it has no rate.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from rapidfuzz.distance import Editops, Levenshtein

from nulltest.base.languages import ENGLISH
from nulltest.scoring.text import normalize

MAX_CHARACTERS = 500_000  # Of one text, as alignment is quadratic. This is some ten hours of speech.
_LOOP_INSERTIONS = 10
_LOOP_REPEATS = 3
_LONGEST_LOOP_PHRASE = 40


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


_KEYS = ("werSubstitutions", "werDeletions", "werInsertions", "werRefWords")


def word_keys(counts: WordCounts | None) -> dict[str, Any]:
    """The counts under their names in output files; all null if nothing was scored."""
    if counts is None:
        return dict.fromkeys(("wer", *_KEYS))
    values = (counts.substitutions, counts.deletions, counts.insertions, counts.ref_words)
    return {"wer": counts.wer, **dict(zip(_KEYS, values, strict=True))}


def word_counts(row: Mapping[str, Any]) -> WordCounts:
    return WordCounts(*(row[key] for key in _KEYS))


def errors_in(row: Mapping[str, Any]) -> int:
    return int(row["werSubstitutions"] + row["werDeletions"] + row["werInsertions"])


def total_counts(rows: Sequence[Mapping[str, Any]]) -> WordCounts:
    return WordCounts(*(sum(map(itemgetter(key), rows)) for key in _KEYS))


def count_errors(
    reference: str, hypothesis: str, language: str = ENGLISH, normalizer: str = "default"
) -> WordCounts:
    """Normalizes both texts and counts the errors of one least-cost alignment."""
    return align_words(
        normalize(reference, language, normalizer), normalize(hypothesis, language, normalizer)
    )


def edits_between(reference: Sequence[str], hypothesis: Sequence[str]) -> Editops:
    codes: dict[str, int] = {}
    coded = [[codes.setdefault(word, len(codes)) for word in words] for words in (reference, hypothesis)]
    return Levenshtein.editops(*coded)


def align_words(reference: Sequence[str], hypothesis: Sequence[str]) -> WordCounts:
    edits = Counter(edit.tag for edit in edits_between(reference, hypothesis))
    return WordCounts(edits["replace"], edits["delete"], edits["insert"], len(reference))


def is_loop(hypothesis: Sequence[str], counts: WordCounts) -> bool:
    """Whether a phrase comes three or more times in a row, in a hypothesis with ten or more insertions."""
    if counts.insertions < _LOOP_INSERTIONS:
        return False
    for period in range(1, _LONGEST_LOOP_PHRASE + 1):
        repeated = 0
        for earlier, word in zip(hypothesis, hypothesis[period:], strict=False):
            repeated = repeated + 1 if word == earlier else 0
            if repeated >= max(period * (_LOOP_REPEATS - 1), _LOOP_INSERTIONS):
                return True
    return False
