"""A total over many moments, from a fair sample of them that a listener has marked.

Moments come in kinds, and each adds one amount to the total if it is the caller's and another if it is not.
The interval is exact for one kind: it is the hypergeometric one. For several it follows Fay and Feuer (Statistics
in Medicine, 1997): each end supposes one more mark against it, of the kind where that would count most.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nulltest.scoring.verdicts import Values


class Kind(NamedTuple):
    moments: int  # All of them, sampled or not.
    callers: int  # Marked as the caller.
    others: int  # Marked as not the caller.
    unsure: int  # In the sample, but skipped or marked "cannot tell".
    if_caller: int
    if_not: int


def caller_shares(kinds: Sequence[Kind]) -> list[float]:
    """The best guess for each kind. One with no marks of its own takes that of all the marks."""
    marked = sum(kind.callers + kind.others for kind in kinds)
    overall = sum(kind.callers for kind in kinds) / marked if marked else 0.5
    return [
        kind.callers / (kind.callers + kind.others) if kind.callers + kind.others else overall
        for kind in kinds
    ]


def total_interval(kinds: Sequence[Kind], tail: float) -> tuple[int, int]:
    """An unsure moment may be unlike the marked ones, so each end counts it in the way that widens the interval."""
    mirrored = [kind._replace(if_caller=-kind.if_caller, if_not=-kind.if_not) for kind in kinds]
    return -_upper_end(mirrored, tail), _upper_end(kinds, tail)


class _Unseen(NamedTuple):
    """The moments of a kind beyond the sample. A high one adds `step` more than a low one."""

    moments: int
    step: int
    high: int  # In the sample.
    low: int

    @property
    def worth_of_a_mark(self) -> float:
        sampled = self.high + self.low
        return self.step * self.moments * self.low / (sampled * (sampled + 1))


def _upper_end(kinds: Sequence[Kind], tail: float) -> int:
    known, unseen = 0, []
    for kind in kinds:
        step = abs(kind.if_caller - kind.if_not)
        sampled = kind.callers + kind.others + kind.unsure
        low = kind.others if kind.if_caller > kind.if_not else kind.callers
        high = (
            sampled - low if low else kind.moments
        )  # With no low mark, nothing speaks against all being high.
        known += min(kind.if_caller, kind.if_not) * kind.moments + step * high
        if step and low and kind.moments > sampled:
            unseen.append(_Unseen(kind.moments - sampled, step, high, low))
    if not unseen:
        return known
    unseen.sort(key=lambda each: each.worth_of_a_mark)
    unseen[-1] = unseen[-1]._replace(high=unseen[-1].high + 1)
    size = sum(each.moments * each.step for each in unseen) + 1
    spectra = [np.fft.rfft(_chances(each), size) for each in unseen]
    below = np.cumsum(np.fft.irfft(np.prod(spectra, axis=0), size))
    return known + int(np.argmax(below >= 1 - tail))


def _chances(unseen: _Unseen) -> Values:
    """Of each amount that they may add. The number of high ones is beta-binomial."""
    from scipy.special import betaln, gammaln  # It is slow to import, and every command imports this file.

    count, step, high, low = unseen
    chances = np.zeros(count * step + 1)
    if not high:
        chances[0] = 1
        return chances
    highs = np.arange(count + 1)
    ways = gammaln(count + 1) - gammaln(highs + 1) - gammaln(count - highs + 1)
    chances[::step] = np.exp(ways + betaln(highs + high, count - highs + low) - betaln(high, low))
    return chances
