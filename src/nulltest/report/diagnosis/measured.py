"""What was measured and what is suspected, in sentences that keep the two apart."""

from collections.abc import Callable, Iterator

from nulltest.report.diagnosis.names import (
    CAUSE_MOMENTS,
    CAUSES,
    in_percent,
    moments,
    out_of,
    setup_names,
    some_calls,
)
from nulltest.report.document import Audible, Moments, Span, Text
from nulltest.results.diagnosis.figures import LONG_WAIT_S, SetupFigures
from nulltest.results.diagnosis.findings import Finding, Measure
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.timelines.records import MomentKind
from nulltest.scoring.causes import QUIET_DBFS

_MOST_NAMED = 4  # Set-ups in a sentence. The report's table has them all.


def measured(summary: DiagnosisSummary) -> list[Text]:
    """The largest fault's figure is the first."""
    points = dict(_measured(summary))
    largest = summary.fault.measure if summary.fault else None
    return [points[measure] for measure in sorted(points, key=lambda measure: measure != largest)]


def _measured(summary: DiagnosisSummary) -> Iterator[tuple[Measure, Text]]:
    first = summary.results[0]
    if first.interrupted.whole:
        stops = _each(summary, lambda own: f"{own.interrupted.part:,.0f}", MomentKind.INTERRUPTION)
        opening = f"Measured: of its {first.interrupted.whole:,.0f} replies, the agent would stop in "
        yield "interrupted", (opening, *stops, ". That includes any in which the caller really spoke.")
    else:
        shares = _each(summary, lambda own: in_percent(own.open))
        yield (
            "open",
            ("Measured: the share of the time that is taken for the caller speaking is ", *shares, "."),
        )
    if any(each.long_waits.part for each in summary.results):
        waits = _each(summary, lambda own: f"{out_of(own.long_waits)} turns", MomentKind.WAIT)
        yield (
            "long waits",
            (f"Measured: the caller would wait over {LONG_WAIT_S:g} s for the turn to end in ", *waits, "."),
        )
    if any(each.unheard.part for each in summary.results):
        misses = _each(summary, lambda own: f"{own.unheard.part:,.0f}", MomentKind.UNHEARD)
        where = " between replies" if first.interrupted.whole else ""
        opening = f"Measured: of {first.unheard.whole:,.0f} utterances that stand out{where}, the agent would not hear "
        yield "unheard", (opening, *misses, ".")


def _each(
    summary: DiagnosisSummary, figure: Callable[[SetupFigures], str], kind: MomentKind | None = None
) -> list[Span]:
    named = list(zip(summary.results, setup_names(summary), strict=True))[:_MOST_NAMED]
    spans: list[Span] = []
    for place, (setup, name) in enumerate(named):
        joint = "" if place == 0 else ", and " if place == len(named) - 1 else ", "
        spans += [
            joint,
            Audible(figure(setup), moments(setup, kind)) if kind else figure(setup),
            f" with {name}",
        ]
    return spans


def suspected(summary: DiagnosisSummary) -> Iterator[Text]:
    if not summary.findings:
        looked_for = "echo, " if summary.totals.calls_with_agent else ""
        yield f"No call shows background voices, {looked_for}loud noise or music, or a quiet caller."
    for finding in summary.findings:
        where = some_calls(finding.calls, summary.totals.calls)
        yield (
            "Suspected: ",
            Audible(f"{CAUSES[finding.cause]} in {where}", Moments((CAUSE_MOMENTS[finding.cause],))),
            f"{example(summary, finding.cause, finding.calls)}. {_evidence(finding)}",
            _harm(summary, finding),
        )


def example(summary: DiagnosisSummary, what: str, count: int) -> str:
    names = (summary.named_calls or {}).get(what)
    if not names or count == summary.totals.calls:
        return ""
    return f" ({names[0]})" if count == 1 else f", such as {names[0]}"


def _evidence(finding: Finding) -> str:
    evidence, has_agent = finding.evidence, finding.figures.interrupted.whole > 0
    when = "While the agent speaks" if has_agent else "In the caller's pauses"
    level = _level(evidence.background_db)
    if finding.cause == "voices":
        doubt = ""
        if not has_agent:
            doubt = " Without the agent's channel, that could also be the agent's own voice or its echo."
        return (
            f"{when}, there is speech on the line {evidence.speech_share or 0:.0%} of the time{level}.{doubt}"
        )
    if finding.cause == "echo":
        delay = round(evidence.echo_delay_ms or 0, -1)
        return f"The caller's channel repeats the agent's about {delay:.0f} ms later{level}."
    if finding.cause == "noise":
        return f"{when}, the line carries a sound that is not speech{level}."
    if evidence.caller_dbfs is not None and evidence.caller_dbfs < QUIET_DBFS:
        return f"The caller's loudest words reach only {evidence.caller_dbfs:.0f} dBFS, where -20 is usual."
    return f"The caller's voice falls by about {evidence.drop_db or 0:.0f} dB during the call."


def _level(background_db: float | None) -> str:
    if background_db is None:
        return ""
    return (
        ", about as loud as the caller"
        if background_db > -3
        else f", about {-background_db:.0f} dB under the caller"
    )


def _harm(summary: DiagnosisSummary, finding: Finding) -> str:
    """The figures for all the calls would hide a fault that only a few of them have."""
    figures, name = finding.figures, setup_names(summary)[0]
    if finding.calls == summary.totals.calls:
        return ""
    those = "that call" if finding.calls == 1 else "those calls"
    if finding.cause == "quiet":
        return f" In {those}, {name} did not hear {out_of(figures.unheard)} utterances."
    if not figures.interrupted.whole:
        return ""
    return f" In {those}, the agent would stop in {out_of(figures.interrupted)} replies with {name}."
