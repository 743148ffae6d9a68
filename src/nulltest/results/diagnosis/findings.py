"""What the signal shows in which calls, and the largest fault of the set-up that the user runs today."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from statistics import median
from typing import Literal, NamedTuple, TypeAlias, get_args

from nulltest.results.diagnosis.figures import SetupFigures, Share, figures_of
from nulltest.results.diagnosis.records import CallRow, Evidence, Setup
from nulltest.results.diagnosis.settling import MISS_WEIGHT
from nulltest.results.plain import Record
from nulltest.scoring.causes import Cause

Measure: TypeAlias = Literal["interrupted", "unheard", "long waits", "open"]
_FEWEST_CASES = 3


class Finding(Record, kw_only=True):
    cause: Cause
    calls: int
    evidence: Evidence  # The medians over those calls.
    figures: SetupFigures  # Of the first set-up, on those calls.


class Fault(Record):
    measure: Measure
    cause: Cause | None  # Suspected: the signal shows it in calls that have much of the fault.


class _Rule(NamedTuple):
    share: Callable[[SetupFigures], Share]
    weight: float
    notable: float  # From this share on. Harper Valley's untouched calls stay well under it.
    causes: tuple[Cause, ...]
    # What shows that such a cause is at work. A caller may barge in over harmless music, too.
    sign: Callable[[SetupFigures], Share]


_SOUNDS: tuple[Cause, ...] = ("voices", "echo", "noise")
_RULES: dict[Measure, _Rule] = {
    "interrupted": _Rule(attrgetter("interrupted"), 1, 0.2, _SOUNDS, attrgetter("softly_interrupted")),
    "unheard": _Rule(attrgetter("unheard"), MISS_WEIGHT, 0.15, ("quiet", "noise"), attrgetter("unheard")),
    "long waits": _Rule(attrgetter("long_waits"), 1, 0.2, _SOUNDS, attrgetter("held_open")),
}
# With no replies to go by. A caller speaks for well under half of a call.
_WITHOUT_AGENT: dict[Measure, _Rule] = {
    "unheard": _RULES["unheard"],
    "open": _Rule(attrgetter("open"), 0.1, 0.5, _SOUNDS, attrgetter("open")),
}


def findings_of(calls: Sequence[CallRow], first: Setup) -> list[Finding]:
    """The commonest first."""
    groups = {cause: [call for call in calls if cause in call.causes] for cause in get_args(Cause)}
    found = [
        Finding(cause=cause, calls=len(own), evidence=_typical(own), figures=figures_of(own, 0, first))
        for cause, own in groups.items()
        if own
    ]
    return sorted(found, key=lambda finding: -finding.calls)


def largest_fault(first: SetupFigures, findings: Sequence[Finding]) -> Fault | None:
    """A fault counts if it is common in all the calls, or in those that share a cause of it."""
    faults = []
    for measure, rule in (_RULES if first.interrupted.whole else _WITHOUT_AGENT).items():
        suspects = [each for each in findings if _may_explain(each, rule)]
        # Without a cause, a detector that is open for long may only be hearing both parties, or a monologue.
        if not (suspects or (measure != "open" and _is_notable(rule.share(first), rule))):
            continue
        likeliest = max(suspects, key=lambda each: rule.share(each.figures).part, default=None)
        size = rule.share(first).part
        if likeliest:
            explained = rule.share(likeliest.figures).part
            if not _is_notable(rule.share(first), rule):
                size = explained
            elif measure != "open" and len(suspects) == 1 and explained < size / 4:
                likeliest = None
        faults.append((rule.weight * size, Fault(measure, likeliest.cause if likeliest else None)))
    return max(faults, key=lambda each: each[0])[1] if faults else None


def share_of(measure: Measure, figures: SetupFigures) -> Share:
    return (_RULES | _WITHOUT_AGENT)[measure].share(figures)


def _may_explain(finding: Finding, rule: _Rule) -> bool:
    shares = rule.share(finding.figures), rule.sign(finding.figures)
    return finding.cause in rule.causes and all(_is_notable(share, rule) for share in shares)


def _is_notable(share: Share, rule: _Rule) -> bool:
    return share.part >= _FEWEST_CASES and (share.value or 0) >= rule.notable


def _typical(calls: Sequence[CallRow]) -> Evidence:
    def middle(values: Iterable[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return round(median(known), 3) if known else None

    names = Evidence.__struct_fields__
    return Evidence(**{name: middle(getattr(call.evidence, name) for call in calls) for name in names})
