"""A diagnosis's summary, from its stored rows alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from nulltest.results.diagnosis.figures import SetupFigures, figures_of
from nulltest.results.diagnosis.findings import Fault, Finding, findings_of, largest_fault
from nulltest.results.diagnosis.marks import blank_marks
from nulltest.results.diagnosis.records import CallRow, Channels, Marks, StoredDiagnosis, fair_order
from nulltest.results.diagnosis.settling import Settled, sample_of, settle
from nulltest.results.paired import ClusterBy, cluster_key
from nulltest.results.plain import Record
from nulltest.results.records import BackendRecord, EngineRecord, Summary, TimedRecord, failures_of
from nulltest.results.turns.record import EndpointerRecord


class Totals(Record, kw_only=True):
    """Of the calls on which no engine failed."""

    calls: int
    seconds: float
    calls_with_agent: int
    swapped: int  # Calls whose channels look so.
    silent_agent: int
    silent_caller: int
    disputed: int
    disputed_interruptions: int
    stray_marks: int  # Beyond the sample, and so not counted.


class DiagnosisSummary(Summary, kw_only=True):
    seed: int
    clustered_by: ClusterBy
    channels: Channels
    backends: list[BackendRecord]
    detectors: list[TimedRecord]
    endpointers: list[EndpointerRecord]
    turn_models: list[EngineRecord]
    totals: Totals
    results: list[SetupFigures]  # The first stands for what the user runs today.
    findings: list[Finding]
    fault: Fault | None
    comparisons: list[Settled]  # Of each other set-up with the first. Only marks give any.
    # A private page has none of these.
    named_calls: dict[str, list[str]] | None = None  # For each cause and each fault of the channels.
    arguments: dict[str, list[str]] | None = None
    marking: Marks | None = None  # The file for the page to save. None if nothing is disputed.


def summarize(stored: StoredDiagnosis) -> DiagnosisSummary:
    run, seed = stored.run, stored.run.options.seed
    heard = [call for call in stored.calls if call.hearings]
    results = [figures_of(heard, place, setup) for place, setup in enumerate(run.setups)]
    findings = findings_of(heard, run.setups[0])
    totals = _totals(heard, seed, run.marks)
    rivals = range(1, len(run.setups))
    failed: dict[str, Counter[str]] = defaultdict(Counter)
    for call in stored.calls:
        if call.failed:
            failed[call.failed][str(call.reason)] += 1
    return DiagnosisSummary(
        format_version=run.format_version,
        study=run.study,
        hardware=run.hardware,
        corpus=run.corpus,
        conditions=run.conditions,
        failures=failures_of(failed),
        seed=seed,
        clustered_by=cluster_key(heard),
        channels=run.channels,
        backends=run.backends,
        detectors=run.detectors,
        endpointers=run.endpointers,
        turn_models=run.turn_models,
        totals=totals,
        results=results,
        findings=findings,
        fault=largest_fault(results[0], findings),
        comparisons=[settle(stored.calls, run.marks, rival, family=len(rivals)) for rival in rivals]
        if run.marks
        else [],
        named_calls=_named_calls(heard),
        arguments=run.arguments,
        marking=run.marks or (blank_marks(stored.calls, run.setups, seed) if totals.disputed else None),
    )


def _totals(calls: Sequence[CallRow], seed: int, marks: Marks | None) -> Totals:
    faults = Counter(call.channel_fault for call in calls)
    stopping = (
        {(each.start, each.end) for each in call.disputes if each.kind == "interruption"} for call in calls
    )
    return Totals(
        calls=len(calls),
        seconds=round(sum(call.seconds for call in calls), 2),
        calls_with_agent=sum(call.replies is not None for call in calls),
        swapped=faults["swapped"],
        silent_agent=faults["silent agent"],
        silent_caller=faults["silent caller"],
        disputed=len(fair_order(calls, seed)),
        disputed_interruptions=sum(map(len, stopping)),
        stray_marks=len(marks.marks.keys() - set(sample_of(calls, marks))) if marks else 0,
    )


def _named_calls(calls: Sequence[CallRow]) -> dict[str, list[str]]:
    named = defaultdict(list)
    for call in calls:
        for what in filter(None, [*call.causes, call.channel_fault]):
            named[str(what)].append(call.recording)
    return dict(named)
