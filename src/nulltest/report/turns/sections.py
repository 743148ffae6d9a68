"""The sections of the turn benchmark's report."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from nulltest.base.backends import RAW
from nulltest.report.document import Answer, Bullets, Cell, Figure, Judged, Paragraph, Report, Section, Table
from nulltest.report.few_cases import noted
from nulltest.report.formatting import NONE, counted, duration, interval, number, percent
from nulltest.report.provenance import clustering, failures, licences
from nulltest.report.turns.answer import answer
from nulltest.report.turns.by_condition import by_condition
from nulltest.report.turns.figures import (
    COLUMNS,
    Labels,
    against_baseline,
    as_recorded,
    few_cases,
    marked,
    written,
)
from nulltest.report.turns.moments import moments_behind
from nulltest.report.turns.plots import TITLE
from nulltest.report.turns.words import word_sections
from nulltest.results.folder import PLOT
from nulltest.results.turns.figures import MISSED_BY_LENGTH, TurnFigure
from nulltest.results.turns.setups import TurnCell, quiet_line
from nulltest.results.turns.summary import TurnSummary
from nulltest.results.turns.sweeps import AtLimit

_ENDINGS = (
    TurnFigure.LATENCY_MEAN,
    TurnFigure.LATENCY_P50,
    TurnFigure.LATENCY_P90,
    TurnFigure.CUTOFFS_PER_TURN,
    TurnFigure.CUTOFFS_PER_PAUSE,
    TurnFigure.NEVER_ENDS,
)
_STARTS = (
    TurnFigure.FALSE_BARGE_INS,
    TurnFigure.REPLIES_INTERRUPTED,
    TurnFigure.HELD_OPEN,
    *MISSED_BY_LENGTH,
    TurnFigure.ONSET_DELAY,
    TurnFigure.CLIPPED_SPEECH,
)
_BRIEF = (
    TurnFigure.LATENCY_MEAN,
    TurnFigure.LATENCY_P90,
    TurnFigure.CUTOFFS_PER_TURN,
    TurnFigure.NEVER_ENDS,
    TurnFigure.FALSE_BARGE_INS,
    TurnFigure.REPLIES_INTERRUPTED,
    TurnFigure.HELD_OPEN,
    TurnFigure.MISSED,
)


def report(summary: TurnSummary) -> Report:
    sections: list[Section] = []
    if summary.lead:
        sections += [
            by_condition(summary),
            *_endpointers(summary),
            *word_sections(summary),
            *_every_setup(summary),
            *_sweep(summary),
        ]
    sections += [*failures(summary.failures), _licences(summary), _method(summary)]
    headline, points = answer(summary)
    return Report("What does the caller feel?", Answer(headline, [*points, *summary.corpus.notes]), sections)


def _endpointers(summary: TurnSummary) -> Iterator[Section]:
    """On the quiet line, as a pool of easy and hopeless conditions describes no call."""
    quiet = quiet_line(summary.conditions)
    cells = [cell for cell in summary.results if quiet and (cell.backend, cell.condition) == (RAW, quiet)]
    if len({cell.endpointer for cell in cells}) > 1:
        yield Section(f"Each endpointer on {as_recorded(summary)}", [_table(summary, cells, _BRIEF)])


def _every_setup(summary: TurnSummary) -> Iterator[Section]:
    pooled = [cell for cell in summary.results if cell.condition is None]
    legend = Paragraph(
        "Every set-up, over all conditions. Its marks are against the first line with the same endpointer. "
        "Latency is of the turns that ended. The CSV and JSON reports have every interval."
    )
    yield Section("Ending a turn", [legend, _table(summary, pooled, _ENDINGS)])
    note = Paragraph(
        "An endpointer that is held open seldom starts, so read its false barge-ins with that in mind."
    )
    yield Section("Starting a turn", [note, _table(summary, pooled, _STARTS)])


def _table(summary: TurnSummary, cells: Sequence[TurnCell], shown: Sequence[TurnFigure]) -> Table:
    labels = Labels.of(summary)
    lines: list[list[Cell]] = [
        [label, labels.setup(cell), *(_figure(cell, name) for name in shown)]
        for endpointer, label in labels.endpointers.items()
        for cell in cells
        if cell.endpointer == endpointer
    ]
    return Table(["Endpointer", "Set-up"], [COLUMNS[name].title for name in shown], lines)


def _figure(cell: TurnCell, name: TurnFigure) -> Judged:
    change = against_baseline(cell, name)
    verdict = change.verdict if change else None
    text = noted(written(cell, name), few_cases(cell, name, change))
    return Judged(marked(text, verdict, cell.failed_streams), verdict, moments_behind(name, cell))


def _sweep(summary: TurnSummary) -> Iterator[Section]:
    if not any(each.curve for each in summary.sweep):
        return
    labels = Labels.of(summary)
    note = Paragraph(
        "The quickest of 500 settings (threshold, start ms, silence ms) that keeps to each limit, with no turn model. "
        "Each speaker is scored under the setting that the others choose, so the cutoffs reached may pass the limit. "
        "A turn that is missed or never ends counts as 4,000 ms, and a setting must end most turns. "
        "False starts play no part in the choice."
    )
    header = []
    for limit in summary.sweep[0].limits:
        header += [f"Latency ms at {percent(limit.most_cutoffs, '.0f')}%", "Cut off %", "Setting"]
    lines = [
        [
            each.condition or "All",
            "Ideal" if each.vad is None else labels.detectors[each.vad],
            labels.backends[each.backend],
            *(text for limit in each.limits for text in _at_limit(limit)),
        ]
        for each in summary.sweep
        if each.condition is None or (each.backend, each.condition) == (RAW, quiet_line(summary.conditions))
    ]
    table = Table(["Condition", "Detector", "Backend"], header, lines)
    yield Section("Latency against cutoffs", [note, Figure(TITLE, PLOT.format("turns", "sweep")), table])


def _at_limit(limit: AtLimit) -> list[str]:
    ends = interval(limit.interval, 1, ".0f") if limit.interval else None
    setting = limit.setting
    return [
        noted(number(limit.latency_ms, ".0f"), ends),
        percent(limit.cutoffs),
        f"{setting.threshold:g}, {setting.start_ms}, {setting.silence_ms}" if setting else NONE,
    ]


def _licences(summary: TurnSummary) -> Section:
    engines = [*summary.detectors, *summary.backends, *summary.turn_models, *summary.recognizers]
    sounds = [sound for condition in summary.conditions for sound in condition.sounds]
    corpus = replace(summary.corpus, notes=[])  # They are at the top already.
    return licences(corpus, [engine for engine in engines if engine.id != RAW], sounds)


def _method(summary: TurnSummary) -> Section:
    corpus, families = summary.corpus, summary.families
    streams = counted(corpus.clips, "composed conversation" if corpus.composed else "recording")
    points = [
        f"Corpus: {corpus.name}, as {streams} with {counted(corpus.turns, 'turn')}, "
        f"{duration(corpus.seconds)}. Seed {summary.seed}. Speech labels: {', '.join(corpus.labels)}.",
        "Latency runs from a turn's last labelled speech to the decision that it is over. It counts the "
        "enhancer's delay and the wait for a block, but no computing time. "
        "A turn that has not ended after 4 s never ends. A false "
        "barge-in is a start with no speech of the caller's while the agent speaks, for each minute of that.",
        "A reply is all that the agent says between two of the caller's turns. It is interrupted if the endpointer "
        "would stop it while the caller is silent.",
        f"Intervals are {clustering(summary.clustered_by)}. For each figure, those of its changes hold "
        f"jointly with 95% confidence for the {counted(families.baseline_pooled, 'pooled comparison')}, again for the "
        f"{families.baseline_cells} within a condition, and again for the {families.quiet_cells} across conditions. "
        "Delays are compared on the turns that have one in both set-ups.",
        f"Hardware: {summary.hardware}.",
    ]
    return Section("Method", [Bullets(points)])
