"""From a turn run's stored rows to turns.json."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from nulltest.results.paired import ClusterBy, cluster_key
from nulltest.results.plain import Record, extended
from nulltest.results.records import BackendRecord, EngineRecord, Failure, Summary, TimedRecord, failures_of
from nulltest.results.turns.files import StoredTurns
from nulltest.results.turns.pipelines import PipelineCell, pipeline_cells
from nulltest.results.turns.record import ConversationCorpus, EndpointerRecord
from nulltest.results.turns.rows import PipelineRow, TurnRow
from nulltest.results.turns.scopes import scopes_of
from nulltest.results.turns.setups import Families, Setups, TurnCell
from nulltest.results.turns.sweeps import Sweep, sweeps_of
from nulltest.scoring.text import find_normalizer
from nulltest.scoring.verdicts import Values


class CountedCorpus(ConversationCorpus, kw_only=True):
    seconds: float
    turns: int


class Lead(Record):
    """The first detector and endpointer. On raw audio they stand for what the user runs today."""

    vad: str
    endpointer: str


class TurnSummary(Summary, kw_only=True):
    normalizer: str
    language: str
    unit: str
    seed: int
    clustered_by: ClusterBy
    families: Families
    corpus: CountedCorpus
    lead: Lead | None = msgspec.field(name="gate")  # None if none could run.
    results: list[TurnCell]
    pipelines: list[PipelineCell]
    sweep: list[Sweep]
    backends: list[BackendRecord]
    detectors: list[TimedRecord]
    endpointers: list[EndpointerRecord]
    turn_models: list[EngineRecord]
    recognizers: list[EngineRecord]


def summarize(stored: StoredTurns, sweep_totals: Values | None) -> TurnSummary:
    """A baseline has no `sweep_totals`."""
    run = stored.run_with_overlaps()
    cluster_by = cluster_key(stored.truths)
    setups = Setups(stored.turns, run.conditions, cluster_by)
    scopes = scopes_of(run.conditions, setups.families.pooled)
    sweeps = []
    if sweep_totals is not None:
        sweeps = list(sweeps_of(run.sweep, stored.truths, sweep_totals, cluster_by, scopes))
    return TurnSummary(
        format_version=run.format_version,
        study=run.study,
        hardware=run.hardware,
        normalizer=run.normalizer,
        language=run.language,
        unit=find_normalizer(run.language, run.normalizer).unit,
        seed=run.options.seed,
        clustered_by=cluster_by,
        families=setups.families,
        corpus=_counted_corpus(stored),
        conditions=run.conditions,
        failures=_failures([*stored.turns, *stored.pipelines]),
        lead=Lead(stored.turns[0].vad, stored.turns[0].endpointer) if stored.turns else None,
        results=setups.cells(),
        pipelines=pipeline_cells(stored, cluster_by),
        sweep=sweeps,
        backends=run.backends,
        detectors=run.detectors,
        endpointers=run.endpointers,
        turn_models=run.turn_models,
        recognizers=run.recognizers,
    )


def _counted_corpus(stored: StoredTurns) -> CountedCorpus:
    """Each clip counts once, with its most turns: a condition may have taken the speech away."""
    once = {row.id: row for row in sorted(stored.truths, key=lambda row: len(row.turns))}.values()
    return extended(
        stored.run.corpus,
        CountedCorpus,
        seconds=sum(row.seconds for row in once),
        turns=sum(len(row.turns) for row in once),
    )


def _failures(rows: Sequence[TurnRow | PipelineRow]) -> list[Failure]:
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row.reason:
            reasons[row.backend][row.reason] += 1
    return failures_of(reasons)
