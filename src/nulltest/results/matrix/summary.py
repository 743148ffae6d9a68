"""From run.json and the rows to benchmark.json: totals, intervals and verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.base.notes import Note, Shareable, private, shareable
from nulltest.results.masking import engine_name
from nulltest.results.matrix import reference_warnings
from nulltest.results.matrix.cells import Cell, CellStatus, Figures, Totals
from nulltest.results.matrix.disagreement import Disagreement, disagreement
from nulltest.results.matrix.groups import group_columns
from nulltest.results.matrix.measures import Predictor, filters_speech, predictors
from nulltest.results.matrix.records import MatrixRow, MatrixRun, Sequential, Suite, WithoutText
from nulltest.results.matrix.suite import suite_record
from nulltest.results.matrix.tally import Families, Tally, families_of
from nulltest.results.paired import ClusterBy, cluster_key
from nulltest.results.plain import Inline, Record, extended
from nulltest.results.records import BackendRecord, CorpusRecord, EngineRecord, Failure, Summary, failures_of
from nulltest.results.training_overlap import tested_on, with_overlap
from nulltest.scoring.text import find_normalizer
from nulltest.scoring.verdicts import Verdict


class CorpusSummary(CorpusRecord, kw_only=True):
    seconds: float


class SequentialSummary(Sequential, kw_only=True):
    clips_scored: int
    clips_in_full: int  # Had no cell stopped.


class BackendSummary(BackendRecord, kw_only=True):
    """A backend's record with the first recognizer's cells. Its status and reason are those of its pool."""

    status: CellStatus  # type: ignore[assignment]
    backend: str
    stt: str
    pooled: Inline[Figures]
    conditions: dict[str, Totals]


class SplitVerdict(Record):
    """Where recognizers give a backend different verdicts."""

    condition: str | None  # None is the pool.
    backend: str
    verdicts: dict[str, Verdict]
    conflict: bool  # Two of them differ, of which neither is "cannot tell".


class MatrixSummary(Summary, kw_only=True):
    corpus: CorpusSummary
    language: str
    normalizer: str
    unit: str
    seed: int
    baseline: str
    margin: float
    clustered_by: ClusterBy
    families: Families
    sequential: SequentialSummary | None = None
    suite: Suite
    warnings: list[str]
    shareable: Shareable | None = None
    backends: list[BackendSummary]
    recognizers: list[EngineRecord]
    detectors: list[EngineRecord]
    pooled: list[Cell]
    cells: list[Cell]
    groups: list[Cell]
    split_verdicts: list[SplitVerdict]
    disagreement: Disagreement | None
    predictors: list[Predictor]
    loops_by_counts: bool = False  # An earlier release flagged some loop, and its text is gone.

    @property
    def has_loops(self) -> bool:
        return any(cell.loops or cell.change.loop_change for cell in self.pooled)

    @property
    def labels(self) -> dict[str, str]:
        return {backend.id: backend.label for backend in self.backends}

    @property
    def scored_baselines(self) -> list[Cell]:
        """The baseline's pool, under each recognizer that scored it."""
        return [cell for cell in self.pooled if cell.backend == self.baseline and cell.clips]


def summarize(run: MatrixRun, rows: Sequence[MatrixRow]) -> MatrixSummary:
    run = with_overlaps(run, rows)
    normalizer = find_normalizer(run.language, run.normalizer)
    if run.sequential:
        cluster_by = run.sequential.clustered_by
    else:
        cluster_by = cluster_key(row for row in rows if row.reference is not None)
    tally = Tally(run, rows, cluster_by)
    groups = _groups(run, rows, cluster_by)
    families = families_of(run, tally, groups.values())
    measured_rivals = len({row.backend for row in rows if row.is_measured()} - {PASSTHROUGH, run.baseline})
    cells: list[Cell] = []
    pooled: list[Cell] = []
    grouped: list[Cell] = []
    backends: list[BackendSummary] = []
    for recognizer in run.recognizers:
        pools = _pools(run, tally, recognizer, families.pooled, measured_rivals)
        for backend in run.backends:
            arm = {"backend": backend.id, "stt": recognizer.id}
            by_condition = {
                each.name: tally.totals(backend, recognizer, [each], families.cells)
                for each in run.conditions
            }
            pooled.append(pool := extended(pools[backend.id], Cell, **arm))
            cells += [extended(totals, Cell, condition=name, **arm) for name, totals in by_condition.items()]
            for (column, value), part in groups.items():
                totals = part.totals(backend, recognizer, run.conditions, families.groups)
                grouped.append(extended(totals, Cell, column=column, value=value, **arm))
            if recognizer is run.recognizers[0]:
                backends.append(_backend_summary(backend, pool, by_condition, run.hardware))
    sequential = _sequential(run.sequential) if run.sequential else None
    seconds = sum({row.id: row.seconds for row in rows}.values())
    corpus = run.corpus.with_notes([_stopping_note(sequential)]) if sequential else run.corpus
    of_text = text_warnings(run, rows)
    warnings = [*of_text.warnings, *_changed_models(run), *(run.merge_warnings or [])]
    return MatrixSummary(
        format_version=run.format_version,
        study=run.study,
        hardware=run.hardware,
        corpus=extended(corpus, CorpusSummary, seconds=seconds),
        conditions=run.conditions,
        failures=_failures(rows),
        language=run.language,
        normalizer=run.normalizer,
        unit=normalizer.unit,
        seed=run.options.seed,
        baseline=run.baseline,
        margin=run.options.margin / 100,
        clustered_by=cluster_by,
        families=families,
        sequential=sequential,
        suite=suite_record(run),
        warnings=warnings,
        shareable=shareable(warnings, of_text.shareable, run.shareable),
        backends=backends,
        recognizers=run.recognizers,
        detectors=run.detectors,
        pooled=pooled,
        cells=cells,
        groups=grouped,
        split_verdicts=_split_verdicts([*pooled, *cells] if len(run.conditions) > 1 else pooled),
        disagreement=None if run.without_text else disagreement(run, rows, normalizer),
        predictors=predictors(rows, cluster_by, {cell.backend for cell in pooled if cell.filters_speech}),
        loops_by_counts=any(row.has_unmeasured_loop() for row in rows if row.loop),
    )


def with_overlaps(run: MatrixRun, rows: Sequence[MatrixRow]) -> MatrixRun:
    tested = tested_on(run.corpus, run.conditions, {row.speaker for row in rows})
    return replace(
        run,
        backends=with_overlap(run.backends, tested),
        recognizers=with_overlap(run.recognizers, tested),
        detectors=with_overlap(run.detectors, tested),
    )


def text_warnings(run: MatrixRun, rows: Sequence[MatrixRow]) -> WithoutText:
    if run.without_text:
        return run.without_text
    warnings = reference_warnings.in_rows(run, rows)
    return WithoutText(warnings, shareable(warnings))


def _groups(run: MatrixRun, rows: Sequence[MatrixRow], cluster_by: ClusterBy) -> dict[tuple[str, str], Tally]:
    if not (rows and (names := run.options.group_by)):
        return {}
    members = group_columns(names, [row.columns or {} for row in rows], [row.speaker for row in rows])
    return {group: Tally(run, [rows[at] for at in indices], cluster_by) for group, indices in members.items()}


def _pools(
    run: MatrixRun, tally: Tally, recognizer: EngineRecord, family: int, measured_rivals: int
) -> dict[str, Totals]:
    pools = {each.id: tally.totals(each, recognizer, run.conditions, family) for each in run.backends}
    for name, pool in pools.items():
        if pool.measures:
            pool.filters_speech = filters_speech(pool.measures, pools[RAW].measures or {})
            if name not in (run.baseline, PASSTHROUGH):
                pool.measure_changes = tally.measure_changes(name, recognizer.id, measured_rivals)
    return pools


def _backend_summary(
    backend: BackendRecord, pool: Cell, by_condition: dict[str, Totals], hardware: str
) -> BackendSummary:
    return extended(
        backend,
        BackendSummary,
        hardware=backend.hardware or hardware,
        status=pool.status,
        reason=pool.reason,
        backend=pool.backend,
        stt=pool.stt,
        pooled=pool,
        conditions=by_condition,
    )


def _sequential(design: Sequential) -> SequentialSummary:
    sizes = [0, *design.looks]
    looks = [look for name, each in design.reached.items() if name != PASSTHROUGH for look in each.values()]
    scored = sum(sizes[look] for look in looks)
    return extended(design, SequentialSummary, clips_scored=scored, clips_in_full=sizes[-1] * len(looks))


def _stopping_note(design: SequentialSummary) -> str:
    budget = ", or at the budget" if design.budget_ran_out else ""
    return Note(
        f"Cells stopped once decided or out of reach{budget}, after "
        f"{design.clips_scored:,} of {design.clips_in_full:,} clips in all. The intervals allow for that, but a "
        "change that stopped early tends to look too large. Rates may rest on different clips: compare the changes."
    )


def _changed_models(run: MatrixRun) -> Iterator[str]:
    for engine in run.recognizers:
        if len(served := engine.served_models or []) > 1:
            name, models = engine_name(engine.id), private(f" ({'; '.join(served)})")
            yield Note(name, " answered with several models", models, ", so its rows may not be comparable.")


def _split_verdicts(cells: Sequence[Cell]) -> list[SplitVerdict]:
    verdicts: dict[tuple[str | None, str], dict[str, Verdict]] = defaultdict(dict)
    for cell in cells:
        if cell.verdict and cell.backend != PASSTHROUGH:
            verdicts[cell.condition, cell.backend][cell.stt] = cell.verdict
    return [
        SplitVerdict(condition, backend, by_stt, conflict=len(said - {"cannot tell"}) > 1)
        for (condition, backend), by_stt in verdicts.items()
        if len(said := set(by_stt.values())) > 1
    ]


def _failures(rows: Sequence[MatrixRow]) -> list[Failure]:
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row.reason:
            reasons[row.backend][row.reason] += 1
        for detected in row.detectors.values():
            if detected.reason:
                reasons[row.backend][detected.reason] += 1
    return failures_of(reasons)
