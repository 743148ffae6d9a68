"""A recognizer's repetition loops, and the errors that they add.

A loop's length says how long the decoder was allowed to run, not how bad the audio was. So verdicts count a
transcript as if each loop had stopped after KEPT_REPEATS words, and all else in it counts in full. "Words" are
characters in a language that is scored by character.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

# More than people say in a row: a card number of one digit has 15 after the first.
KEPT_REPEATS = 15
# A transcript is examined if it has this many insertions and this many repeated words. Stored rows rely on these.
_SUSPECT_INSERTIONS = _SUSPECT_REPEATS = 10
_LONGEST_PHRASE = 40


def loop_errors(said: Sequence[str], heard: Sequence[str], insertions: int) -> int | None:
    """The errors that go when each loop is cut short. None if nothing looks like one, and 0 if it only looks so."""
    if insertions < _SUSPECT_INSERTIONS or not (stretches := sorted(_repeating(heard))):
        return None
    letters: dict[str, str] = {}
    reference, hypothesis = (
        "".join(letters.setdefault(word, chr(len(letters))) for word in words) for words in (said, heard)
    )
    kept, reached = [], 0
    for start, period, end in stretches:
        first = max(start, reached)
        cut = first + max(period, _really_said(hypothesis[first:end], reference)) + KEPT_REPEATS
        if cut < end:
            kept.append(hypothesis[reached:cut])
            reached = end
    shortened = "".join(kept) + hypothesis[reached:]
    saved = Levenshtein.distance(reference, hypothesis) - Levenshtein.distance(reference, shortened)
    return min(max(saved, 0), insertions)


def _repeating(heard: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """The start, the phrase's length and the end of each stretch where a phrase comes three or more times."""
    for period in range(1, _LONGEST_PHRASE + 1):
        repeated = 0
        for at, (earlier, word) in enumerate(zip(heard, [*heard[period:], None], strict=False), period):
            if word == earlier:
                repeated += 1
                continue
            if repeated >= max(2 * period, _SUSPECT_REPEATS):
                yield at - repeated - period, period, at
            repeated = 0


def _really_said(stretch: str, reference: str) -> int:
    """How much of the stretch's beginning the reference has too."""
    return bisect_left(range(1, len(stretch) + 1), True, key=lambda length: stretch[:length] not in reference)
