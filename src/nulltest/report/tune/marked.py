"""What a listener's marks proved, in words."""

from collections.abc import Iterator

from nulltest.report.diagnosis.names import CAUSES, in_percent
from nulltest.report.document import Cell, Paragraph, Section, Table, Text, with_code
from nulltest.report.few_cases import noted
from nulltest.report.formatting import counted, interval, percent
from nulltest.report.tune.names import Finding, how_sure, in_100, new_engines, setup_name, weighed_faults
from nulltest.results.diagnosis.figures import LONG_WAIT_S, SetupFigures
from nulltest.results.diagnosis.findings import Measure, share_of
from nulltest.results.diagnosis.settling import Settled
from nulltest.results.paired import Change
from nulltest.results.tune.marked import MarkedChoice
from nulltest.results.tune.summary import Tuning
from nulltest.scoring.faults import MISS_WEIGHT

_FAULTS: dict[Measure, str] = {
    "interrupted": "your agent stops talking in {} of its replies, counting those in which the caller really spoke",
    "unheard": "your agent does not hear {} of what sounds like the caller speaking",
    "long waits": f"your agent keeps callers waiting for over {LONG_WAIT_S:g} s after {{}} of their turns",
    "open": "your agent takes {} of the call for the caller speaking",
}
_NOTICED_MS = 50


def finding(tuning: Tuning, choice: MarkedChoice) -> Finding:
    settled, rival = choice.settled, choice.results[choice.rival]
    points = [*_channels(choice), _how_sure(tuning, choice)]
    unmeasured = (
        "Marks cannot show whether callers are cut off in their pauses. Tuning that takes speech labels."
    )
    if choice.advice == "tuned":
        steps = list(new_engines(tuning, rival.backend, rival.vad))
        if rival.endpointer != choice.results[0].endpointer:
            steps.append(f"end turns with {_endpointer(tuning, rival)}")
        points += [*_better_and_worse(choice), unmeasured]
        return Finding(steps, _gain(choice), _worst(choice), points=points)
    name, verdict = _name(tuning, choice, choice.rival), settled.overall.verdict
    reason = {
        "better": f"{name} does better, but needs more computing time than you allow.",
        "worse": f"Your marks show that {name} does worse.",
        "tie": f"Your marks show that {name} does just the same.",
    }.get(str(verdict), f"Your marks do not show that {name} is better.")
    is_open = verdict == "cannot tell" and (choice.fault is not None or _sampled(settled) < settled.moments)
    points += [*_next(choice), unmeasured]
    return Finding((), reason, _worst(choice), is_open, points)


def _endpointer(tuning: Tuning, setup: SetupFigures) -> str:
    return next(each.label for each in tuning.endpointers or () if each.id == setup.endpointer)


def _name(tuning: Tuning, choice: MarkedChoice, place: int) -> str:
    setup = choice.results[place]
    has_several = len({each.endpointer for each in choice.results}) > 1
    under = f" with {_endpointer(tuning, setup)}" if has_several else ""
    return setup_name(tuning, setup.backend, setup.vad) + under


def _replies(choice: MarkedChoice) -> str:
    return "replies" if choice.totals.calls_with_agent else "turns"


def _sampled(settled: Settled) -> int:
    return settled.callers + settled.others + settled.unsure


def _gain(choice: MarkedChoice) -> str:
    settled = choice.settled

    def fewer(change: Change) -> str:
        return f"about {in_100(-(change.delta or 0))} fewer"

    if settled.false_interruptions.verdict == "better":
        gain = f"stops talking by mistake {fewer(settled.false_interruptions)} times in every 100 {_replies(choice)}"
    elif settled.missed.verdict == "better":
        gain = f"fails to hear the caller {fewer(settled.missed)} times in every 100 turns"
    else:
        gain = f"makes {fewer(settled.overall)} faults in every 100 turns"
    loss = " But it fails to hear more callers." if settled.missed.verdict == "worse" else ""
    return f"Your agent then {gain}.{loss}"


def _worst(choice: MarkedChoice) -> str:
    figures = choice.remaining
    if fault := choice.fault:
        cause = f". The likely cause is {CAUSES[fault.cause]}" if fault.cause else ""
        return _FAULTS[fault.measure].format(in_percent(share_of(fault.measure, figures))) + cause
    weights: dict[Measure, int] = {"unheard": MISS_WEIGHT, "interrupted": 1, "long waits": 1}
    measure = max(weights, key=lambda each: weights[each] * (share_of(each, figures).value or 0))
    share = share_of(measure, figures)
    return _FAULTS[measure].format(in_percent(share)) if round(100 * (share.value or 0)) else ""


def _how_sure(tuning: Tuning, choice: MarkedChoice) -> str:
    settled, overall = choice.settled, choice.settled.overall
    said = (
        f"You marked {_sampled(settled):,} of the {counted(settled.moments, 'moment')} at which the two disagree, in "
        f"{counted(choice.totals.calls, 'call')}."
    )
    if overall.delta is None:
        return said
    name = _name(tuning, choice, choice.rival)
    return (
        f"{said} By those marks, {name} makes {weighed_faults(overall)}. {how_sure(overall, tuning.split_by)}"
    )


def _better_and_worse(choice: MarkedChoice) -> Iterator[str]:
    settled, own, today = choice.settled, choice.results[choice.rival], choice.results[0]
    parts = {
        "stopping by mistake": (settled.false_interruptions, _replies(choice)),
        "callers not heard": (settled.missed, "turns"),
        "answering a sound that is not the caller": (settled.false_turns, "turns"),
    }
    better, worse = [], []
    for name, (change, unit) in parts.items():
        said = f"{name}, by about {in_100(abs(change.delta or 0))} in every 100 {unit}"
        if change.verdict == "better":
            better.append(said)
        elif change.verdict == "worse":
            worse.append(said)
    if own.wait_p50_ms and today.wait_p50_ms and own.wait_p50_ms >= today.wait_p50_ms + _NOTICED_MS:
        worse.append(
            f"the usual wait for an answer, from {today.wait_p50_ms:,.0f} to {own.wait_p50_ms:,.0f} ms"
        )
    if better:
        yield f"What gets better: {'; '.join(better)}."
    yield f"What gets worse: {'; '.join(worse)}." if worse else "Nothing was shown to get worse."
    missed = settled.missed
    if missed.verdict == "cannot tell" and missed.interval:
        more = " Marking more moments narrows that." if _sampled(settled) < settled.moments else ""
        yield (
            f"Your marks cannot rule out that it fails to hear the caller up to {in_100(missed.interval[1])} more "
            f"times in every 100 turns.{more}"
        )


def _channels(choice: MarkedChoice) -> Iterator[Text]:
    totals = choice.totals
    if totals.swapped:
        yield (
            f"Warning: the channels look swapped in {totals.swapped:,} of the {counted(totals.calls, 'call')}, so "
            "these figures may be of your agent and not your callers."
        )
    if not totals.calls_with_agent:
        yield "Nothing says when the agent speaks in these calls, so every false turn counts as an interruption."


def _next(choice: MarkedChoice) -> Iterator[Text]:
    settled = choice.settled
    if choice.advice == "nothing":
        yield with_code(
            "You could diagnose the calls with another `--vad` or `--backend`, and mark that page."
        )
    elif settled.overall.cause in ("wide interval", "one cluster") and choice.fault:
        more = (
            "Mark more moments on the diagnosis's page"
            if _sampled(settled) < settled.moments
            else "Add calls"
        )
        yield f"{more} to narrow it down."


def _change(change: Change) -> str:
    return noted(percent(change.delta, "+.0f"), change.interval and interval(change.interval, form="+.0f"))


def section(tuning: Tuning, choice: MarkedChoice) -> Section:
    figures: list[list[Cell]] = [
        [_name(tuning, choice, place), *map(in_percent, (each.interrupted, each.unheard, each.long_waits))]
        for place, each in enumerate(choice.results)
    ]
    marks: list[list[Cell]] = [
        [
            _name(tuning, choice, each.rival),
            str(each.overall.verdict),
            *(f"{count:,}" for count in (each.moments, each.callers, each.others, each.unsure)),
        ]
        for each in choice.comparisons
    ]
    changes: list[list[Cell]] = [
        [
            _name(tuning, choice, each.rival),
            *map(_change, (each.false_interruptions, each.missed, each.false_turns, each.overall)),
        ]
        for each in choice.comparisons
    ]
    method = (
        "The set-ups were fixed before you marked anything, and nothing was fitted to your marks, so no calls had "
        "to be held out. A false turn weighs half as much as a stop. The ranges are 95% intervals, which allow "
        "both for other callers and for the moments that you did not mark."
    )
    return Section(
        "The evidence",
        [
            Paragraph("What each set-up did, whoever made the sound. The first is what you run today."),
            Table(
                ["Set-up"], ["Replies stopped", "Voices not heard", f"Waits over {LONG_WAIT_S:g} s"], figures
            ),
            Paragraph("Your marks on the moments at which each disagrees with the first."),
            Table(["Set-up", "Verdict"], ["Moments", "The caller", "Not the caller", "Unsure"], marks),
            Paragraph(f"What would change, in every 100 turns or, for the first figure, {_replies(choice)}."),
            Table(
                ["Set-up"], ["Stops by mistake", "Callers not heard", "False turns", "All, weighed"], changes
            ),
            Paragraph(method),
        ],
    )
