"""What the trial on labelled turns found, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from nulltest.report.document import Text, with_code
from nulltest.report.few_cases import FEW_CASES
from nulltest.report.formatting import counted, listed
from nulltest.report.tune.budgets import turn_budgets
from nulltest.report.tune.names import Finding, faults, how_sure, in_100, new_engines, weighed_faults
from nulltest.results.tune.advice import TurnChecks
from nulltest.results.tune.feeds import DetectorFeed, TurnArm
from nulltest.results.tune.summary import Tuning
from nulltest.scoring.choosing import Budgets
from nulltest.scoring.faults import MISS_WEIGHT


class _Fault(NamedTuple):
    field: str  # Of an arm, its totals and the changes alike.
    name: str
    sentence: str  # With a place for its count.
    weight: int = 1


_FAULTS = (
    _Fault("interrupted", "stopping by mistake", "stops talking by mistake {} in every 100 turns"),
    _Fault("never_ends", "turns left unanswered", "never answers {} in every 100 turns"),
    _Fault("missed", "callers not heard", "does not hear the caller {} in every 100 turns", MISS_WEIGHT),
    _Fault("cutoffs", "callers cut off", "cuts the caller off {} in every 100 turns"),
)
_NOTICED = 0.02  # A smaller rise that may be chance is mentioned only of missed callers.


def finding(tuning: Tuning, feed: DetectorFeed) -> Finding:
    steps = list(_steps(tuning, feed))
    worst, caveats = _worst(feed.written_arm), list(_caveats(feed))
    if feed.advice == "tuned":
        points = [*_how_sure(tuning, feed), *_better_and_worse(feed), *caveats]
        gain = _gain(feed)
        if worst and worst.removeprefix("your agent") in gain:
            gain, worst = f"{gain} That is also the worst remaining fault.", ""
        return Finding(steps, gain, worst, points=points)
    if not steps:
        return Finding((), "No other set-up could be tried.", worst, points=caveats)
    change = feed.trial if feed.changes else feed.against_preset
    is_open = feed.advice == "preset" and change is not None and change.verdict == "cannot tell"
    is_open = is_open and change is not None and (change.delta or 0) < 0
    over = _over_budget(tuning, feed.best_arm)
    if feed.advice == "nothing":
        reason = "No other set-up was shown to work."
    elif is_open:
        reason = "Another set-up looked better, but that may be chance."
    else:
        reason = f"No other set-up{' within your budgets' if over else ''} did better."
    tried = [f"The best of the others was to {listed(steps)}.", *_how_sure(tuning, feed), *over]
    return Finding((), reason, worst, is_open, [*tried, *caveats, *_remedies(feed)])


def _steps(tuning: Tuning, feed: DetectorFeed) -> Iterator[str]:
    own, today = feed.best_arm.endpointer, feed.untuned.endpointer
    yield from new_engines(tuning, feed.best_arm.backend, feed.best_arm.vad)
    if feed.drops_turn_model:
        yield f"wait {own.silence_ms:g} ms before answering, in place of asking a turn model"
    elif own.silence_ms != today.silence_ms:
        yield f"wait {own.silence_ms:g} ms before answering in place of {today.silence_ms:g}"
    others = {
        f"the threshold to {own.threshold:g}": own.threshold != today.threshold,
        f"the shortest speech to {own.start_ms:g} ms": own.start_ms != today.start_ms,
        f"the minimum volume to {own.min_volume:g}": own.min_volume != today.min_volume,
    }
    if changed := [setting for setting, differs in others.items() if differs]:
        yield f"set {listed(changed)}"


def _rate(arm: TurnArm, fault: _Fault) -> float:
    return getattr(arm, fault.field).value or 0.0


def _times(share: float) -> str:
    return counted(round(100 * share), "time")


def _gain(feed: DetectorFeed) -> str:
    own, today = feed.best_arm, feed.untuned
    fault = max(_FAULTS, key=lambda each: each.weight * (_rate(today, each) - _rate(own, each)))
    if feed.changes and feed.trial and feed.trial.verdict != "better":
        return f"Your agent then answers after {own.wait_ms.value:,.0f} ms, down from {today.wait_ms.value:,.0f}."
    now = fault.sentence.format(_times(_rate(own, fault)))
    gain = f"Your agent then {now}, down from {in_100(_rate(today, fault))}."
    misses_more = feed.changes and feed.changes.missed.verdict == "worse"
    return f"{gain} But it fails to hear more callers." if misses_more else gain


def _worst(arm: TurnArm) -> str:
    """In the condition where it is worst, as a pool of easy and hopeless ones describes no call."""
    rates = [
        (getattr(totals, fault.field) / totals.turns, fault, name)
        for name, totals in arm.conditions.items()
        for fault in _FAULTS
        if totals.turns
    ]
    if not any(rate for rate, _, _ in rates):
        return ""
    rate, fault, name = max(rates, key=lambda each: each[0] * each[1].weight)
    place = f"in {name}, " if len(arm.conditions) > 1 else ""
    return f"{place}your agent {fault.sentence.format(_times(rate))}"


def _how_sure(tuning: Tuning, feed: DetectorFeed) -> Iterator[str]:
    unit, (choosing, held_out) = tuning.split_by, feed.speakers
    others = counted(held_out, "other")
    said = f"It was chosen on {counted(choosing, unit)}, and then tried against what you have on {others}."
    change = feed.trial if feed.changes else feed.against_preset
    if change and change.delta is not None:
        made = weighed_faults(change) if feed.changes else faults(change)
        said += f" There it made {made}. {how_sure(change, unit)}"
    yield said


def _better_and_worse(feed: DetectorFeed) -> Iterator[str]:
    own, today, changes = feed.best_arm, feed.untuned, feed.changes
    better, worse, maybe = [], [], []
    for fault in _FAULTS:
        rise = _rate(own, fault) - _rate(today, fault)
        verdict = getattr(changes, fault.field).verdict if changes else None
        said = f"{fault.name}, from {in_100(_rate(today, fault))} to {in_100(_rate(own, fault))} in 100 turns"
        if verdict == "better":
            better.append(said)
        elif verdict == "worse":
            worse.append(said)
        elif rise >= _NOTICED or (rise > 0 and fault.weight > 1):
            maybe.append(said)
    if own.wait_ms.value is not None and today.wait_ms.value is not None:
        verdict = changes.wait_ms.verdict if changes else None
        said = f"the mean wait for an answer, from {today.wait_ms.value:,.0f} to {own.wait_ms.value:,.0f} ms"
        if verdict == "better":
            better.append(said)
        elif verdict == "worse":
            worse.append(said)
        elif verdict != "tie" and own.wait_ms.value > today.wait_ms.value:
            maybe.append(said)
    longer_ms = own.endpointer.silence_ms - today.endpointer.silence_ms
    if changes and longer_ms > 0 and changes.wait_ms.verdict != "worse" and not feed.drops_turn_model:
        worse.append(f"the wait for an answer on a quiet line, by {longer_ms:g} ms")
    if changes and changes.onset_ms.verdict == "worse":
        worse.append(f"the time to notice the caller, by {changes.onset_ms.delta:,.0f} ms")
    if better:
        yield f"What gets better: {'; '.join(better)}."
    if worse:
        yield f"What gets worse: {'; '.join(worse)}."
    if maybe:
        doubt = "may get worse, though it could be chance" if changes else "was worse on those speakers"
        yield f"What {doubt}: {'; '.join(maybe)}."
    if not (worse or maybe):
        yield "Nothing was shown to get worse."


def _over_budget(tuning: Tuning, arm: TurnArm) -> list[str]:
    checks = TurnChecks.of(arm, Budgets(tuning.options.max_latency, tuning.options.max_cutoffs))
    over = [each.against() for each in turn_budgets(checks) if not each.check.met]
    return [f"It misses the budget for {listed(over)}."] if over else []


def _caveats(feed: DetectorFeed) -> Iterator[Text]:
    arm = feed.written_arm
    if (turns := feed.untuned.turns) < FEW_CASES:
        yield f"These figures rest on only {counted(turns, 'turn')}."
    uncounted = "" if arm.counts_unanswered else " The wait and its budget leave them out."
    for name, totals in arm.conditions.items():
        if (failed := totals.missed + totals.never_ends) >= totals.turns / 4 > 0:
            place = f"in {name}, " if len(arm.conditions) > 1 else ""
            lost = f"{failed:,} of the {totals.turns:,} held-out turns"
            yield f"Warning: {place}your agent would not answer {lost}.{uncounted}"
    if arm.endpointer.min_volume > feed.untuned.endpointer.min_volume:
        yield with_code(
            "The minimum volume suits these callers, and may miss quieter ones. "
            "To allow for them, give the condition `low_level` a weight."
        )


def _remedies(feed: DetectorFeed) -> Iterator[Text]:
    if feed.advice == "nothing":
        yield with_code(
            "You could try another `--vad` or `--backend`, or allow more with `--max-latency` or `--max-cutoffs`."
        )
