"""The sections of the enhancer matrix's report."""

from collections.abc import Iterator

from msgspec.structs import astuple, replace

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.report.document import Block, Bullets, Judged, Paragraph, Report, Section, Table
from nulltest.report.formatting import NONE, counted, duration, interval, number, percent
from nulltest.report.matrix import disagreement, loops, measures
from nulltest.report.matrix.advice import loops_more
from nulltest.report.matrix.answer import answer
from nulltest.report.matrix.own_raw import OWN_RAW_NOTE, beside_own_raw, own_raw
from nulltest.report.provenance import (
    clustering,
    condition_name,
    failures,
    licences,
    non_commercial_note,
    overlap,
    shares_test_data,
)
from nulltest.report.wording import MARKS, rate_name
from nulltest.results.matrix.cells import Cell
from nulltest.results.matrix.summary import BackendSummary, MatrixSummary


def report(summary: MatrixSummary) -> Report:
    # The backends have their training in a table of its own.
    backends = [replace(backend, trained_on=None) for backend in summary.backends]
    engines = [*backends, *summary.recognizers, *summary.detectors]
    sounds = [sound for condition in summary.conditions for sound in condition.sounds]
    sections = [
        *_recognition(summary),
        *_split_verdicts(summary),
        *measures.sections(summary),
        *disagreement.where_to_listen(summary),
        *_detectors(summary),
        *measures.costs(summary),
        *failures(summary.failures),
        licences(summary.corpus, engines, sounds),
        Section("Method", [Bullets(_method(summary))]),
    ]
    return Report("Does an enhancer help the recognizer?", answer(summary), sections)


def _recognition(summary: MatrixSummary) -> Iterator[Section]:
    pooled = summary.pooled
    if not any(cell.clips for cell in pooled) and (summary.disagreement or pooled[0].status == "ok"):
        return
    for recognizer in summary.recognizers:
        stt = recognizer.id
        heading = f": {stt}" if summary.recognizers[1:] else ""
        yield Section(
            f"Pooled{heading}",
            [_pooled(summary, stt), *_against_raw(summary, stt), *_final_latency(summary, stt)],
        )
        yield Section(f"By condition{heading}", list(_by_condition(summary, stt)))
        yield from loops.sections(summary, stt, heading)
        yield from _invented(summary, stt, heading)
        yield from _by_group(summary, stt, heading)


def verdict_of(cell: Cell, summary: MatrixSummary) -> str:
    if not cell.ran:
        return cell.status
    if cell.backend == summary.baseline:
        text = "baseline"
    else:
        text = "same audio as raw" if cell.backend == PASSTHROUGH else str(cell.verdict)
    notes = []
    if cell.failed_clips:
        notes.append(f"{cell.failed_clips} failed")
    if loops_more(cell):
        notes.append("loops more")
    if raw := own_raw(cell):
        notes.append(f"its own run's raw: {raw}")
    return f"{text} ({', '.join(notes)})" if notes else text


def _verdict_cell(cell: Cell, summary: MatrixSummary) -> Judged:
    is_judged = cell.ran and cell.backend not in (summary.baseline, PASSTHROUGH)
    return Judged(verdict_of(cell, summary), cell.verdict if is_judged else None)


def _pooled(summary: MatrixSummary, stt: str) -> Table:
    backends = {backend.id: backend for backend in summary.backends}
    judged = ["Judged %"] if summary.has_loops else []
    header = [f"{rate_name(summary.unit)} %", *judged, "Change", "Interval", "S", "D", "I", "Loops"]
    header += ["VAD F1", "False alarms %", "Misses %", "RTF", "Latency ms"]
    rows: list[list[str | Judged]] = [
        [
            label_of(backends[cell.backend]),
            _verdict_cell(cell, summary),
            percent(cell.wer),
            *([percent(cell.judged_wer)] if judged else []),
            percent(cell.change.wer.delta, "+.1f"),
            interval(cell.change.wer.interval),
            *(
                number(count, "d")
                for count in (cell.wer_substitutions, cell.wer_deletions, cell.wer_insertions)
            ),
            str(cell.loops) if cell.clips else NONE,
            number(cell.frames.vad_f1, ".3f"),
            percent(cell.frames.vad_false_alarm),
            percent(cell.frames.vad_miss),
            number(backends[cell.backend].rtf, ".3f"),
            number(backends[cell.backend].latency_ms, "g"),
        ]
        for cell in summary.pooled
        if cell.stt == stt
    ]
    return Table(["Backend", "Verdict"], header, rows)


def label_of(backend: BackendSummary) -> str:
    notes = []
    if not backend.streamed:
        notes.append("not verified to stream")
    if shares_test_data(backend):
        notes.append("trained on a data set of the test")
    return f"{backend.label} ({'; '.join(notes)})" if notes else backend.label


def _against_raw(summary: MatrixSummary, stt: str) -> Iterator[Block]:
    labels = {backend.id: backend.label for backend in shown_backends(summary)}
    rows: list[list[str | Judged]] = [
        [
            labels[cell.backend],
            Judged(
                str(found.verdict) + (f" (its own run's raw: {raw})" if (raw := own_raw(cell)) else ""),
                found.verdict,
            ),
            percent(found.wer.delta, "+.1f"),
            interval(found.wer.interval),
        ]
        for cell in summary.pooled
        if cell.stt == stt and cell.backend in labels and (found := cell.against_raw)
    ]
    if rows:
        yield Paragraph(f"That is against {labels.get(summary.baseline, RAW)}. Against raw:")
        yield Table(["Backend", "Verdict"], ["Change", "Interval"], rows)


def _final_latency(summary: MatrixSummary, stt: str) -> Iterator[Block]:
    labels = {backend.id: backend.label for backend in shown_backends(summary)}
    rows = [
        [labels[cell.backend], *(f"{wait:.0f}" for wait in astuple(cell.final_latency_ms))]
        for cell in summary.pooled
        if cell.stt == stt and cell.backend in labels and cell.final_latency_ms
    ]
    if rows:
        yield Paragraph(
            "From the recognizer's last audio to its final transcript, in ms. An enhancer's latency comes on top."
        )
        yield Table(["Backend"], ["Mean", "P50", "P90"], rows)


def shown_backends(summary: MatrixSummary) -> list[BackendSummary]:
    """The backends that get a column: those with results, less the copy of raw."""
    scored = {cell.backend for cell in summary.pooled if cell.clips or cell.frames.vad_hit_frames is not None}
    return [
        backend
        for backend in summary.backends
        if backend.id in scored and (backend.id != PASSTHROUGH or summary.baseline == PASSTHROUGH)
    ]


def mark_of(cell: Cell) -> str:
    return MARKS.get(cell.verdict or "", "")


def flags_of(cell: Cell) -> str:
    return ("↻" if cell.loops else "") + ("!" if cell.failed_clips else "")


def _rate(cell: Cell) -> str | Judged:
    if not cell.ran:
        return cell.status
    marks = mark_of(cell) + flags_of(cell)
    judged = f" ({percent(cell.judged_wer)})" if cell.loops and cell.wer is not None else ""
    return Judged(beside_own_raw(f"{marks} {percent(cell.wer)}{judged}".strip(), cell), cell.verdict)


def _by_condition(summary: MatrixSummary, stt: str) -> Iterator[Block]:
    cells = {(cell.condition, cell.backend): cell for cell in summary.cells if cell.stt == stt}
    backends = shown_backends(summary)

    yield Paragraph(
        f"{rate_name(summary.unit)} in percent. ▼ better than the baseline, ▲ worse, = a tie; "
        "a figure with none of these cannot be "
        "told from it. ↻ the recognizer looped on a clip, with the judged figure in brackets; ! some clips failed. "
        "The CSV and JSON reports have "
        "each cell's interval and its S, D and I."
    )
    rows = [
        [condition_name(condition), *(_rate(cells[condition.name, backend.id]) for backend in backends)]
        for condition in summary.conditions
    ]
    yield Table(["Condition"], [backend.label for backend in backends], rows)
    yield from non_commercial_note(summary.conditions)
    if any(map(own_raw, cells.values())):
        yield Paragraph(OWN_RAW_NOTE)


def _invented(summary: MatrixSummary, stt: str, heading: str) -> Iterator[Section]:
    labels = {backend.id: backend.label for backend in shown_backends(summary)}
    rows: list[list[str | Judged]] = [
        [
            str(cell.condition),
            labels[cell.backend],
            _verdict_cell(cell, summary),
            number(cell.invented.per_minute, ".1f"),
            number(cell.change.invented.delta, "+.1f"),
            interval(cell.change.invented.interval, 1),
        ]
        for cell in summary.cells
        if cell.stt == stt and cell.backend in labels and cell.invented
    ]
    if rows:
        note = "Nobody speaks in these clips. A tie lies within one a minute. They count as insertions in the pool."
        table = Table(["Condition", "Backend", "Verdict"], ["A minute", "Change", "Interval"], rows)
        yield Section(f"Invented {summary.unit}s{heading}", [Paragraph(note), table])


def _by_group(summary: MatrixSummary, stt: str, heading: str) -> Iterator[Section]:
    cells = {(cell.column, cell.value, cell.backend): cell for cell in summary.groups if cell.stt == stt}
    backends = shown_backends(summary)
    unit = summary.unit
    for column in dict.fromkeys(column for column, _, _ in cells):
        rows = [
            [
                str(value),
                number(cell.wer_ref_words, ",d"),
                *(_rate(cells[column, value, backend.id]) for backend in backends),
            ]
            for (own, value, name), cell in cells.items()
            if (own, name) == (column, summary.baseline)
        ]
        note = f"{rate_name(unit)} in percent over all conditions, marked as above."
        table = Table(
            [str(column)], [f"{unit.capitalize()}s", *(backend.label for backend in backends)], rows
        )
        yield Section(f"By {column}{heading}", [Paragraph(note), table])


def _split_verdicts(summary: MatrixSummary) -> Iterator[Section]:
    names = [engine.id for engine in summary.recognizers]
    rows = [
        [
            split.condition or "All",
            split.backend,
            *(split.verdicts.get(name, NONE) for name in names),
        ]
        for split in summary.split_verdicts
    ]
    if rows:
        yield Section("Where the recognizers disagree", [Table(["Condition", "Backend", *names], [], rows)])


def _detectors(summary: MatrixSummary) -> Iterator[Section]:
    stt = next((cell for cell in summary.pooled if cell.status != "blocked"), summary.pooled[0]).stt
    cells = {(cell.condition, cell.backend): cell for cell in summary.cells if cell.stt == stt}
    backends = shown_backends(summary)
    for detector in summary.detectors:
        frames = {
            place: cell.detectors[detector.id] if cell.detectors else cell.frames
            for place, cell in cells.items()
        }
        if all(each.vad_hit_frames is None for each in frames.values()):
            continue
        rows = []
        for condition in summary.conditions:
            found = (frames[condition.name, backend.id] for backend in backends)
            rates = (
                f"{percent(each.vad_false_alarm, '.0f')} / {percent(each.vad_miss, '.0f')}" for each in found
            )
            rows.append([condition_name(condition), *rates])
        note = "False alarms / misses, in percent of the non-speech and the speech frames, at a threshold of 0.5."
        if shares_test_data(detector):
            note += f" {overlap(detector)}"
        table = Table(["Condition"], [backend.label for backend in backends], rows)
        yield Section(f"Voice activity by condition: {detector.label}", [Paragraph(note), table])


def _method(summary: MatrixSummary) -> list[str]:
    corpus = summary.corpus
    families = summary.families
    speakers = f" from {counted(corpus.speakers, 'speaker')}" if corpus.speakers else ""
    if corpus.clips_a_condition and summary.conditions[1:]:
        speakers += f" ({corpus.clips_a_condition} clips in each condition)"
    labels = ", ".join(corpus.labels) or "none, so there are no detector figures"
    rate = rate_name(summary.unit)
    groups = f" and for the {counted(families.groups, 'group comparison')}" if families.groups else ""
    served = [
        f"{engine.id} named its model as {'; '.join(engine.served_models)}."
        for engine in summary.recognizers
        if engine.served_models
    ]
    return [
        f"Corpus: {corpus.name}, {counted(corpus.clips, 'clip')}{speakers}, "
        f"{duration(corpus.seconds)}. Seed {summary.seed}. Speech labels: {labels}.",
        f"{rate} is (S + D + I) / N from pooled counts of {summary.unit}s, "
        f"after the normalizer {summary.normalizer}. "
        f"A change is the backend's {'judged ' if summary.has_loops else ''}{rate} "
        f"minus that of {summary.baseline} on the same clips, in points.",
        f"Intervals are {clustering(summary.clustered_by)}. They hold jointly with 95% confidence for the "
        f"{counted(families.pooled, 'pooled comparison')}, and again for the "
        f"{counted(families.cells, 'cell')}{groups}. "
        f"A tie lies within ±{100 * summary.margin:g} of zero.",
        "RTF is processing time over audio time on one core. Latency is the engine's declared algorithmic "
        "latency; with the block wait, it is the measured lag and one block. "
        f"Hardware: {summary.hardware}.",
        *(
            f"{backend.label} ran on other hardware, so its RTF does not compare: {backend.hardware}."
            for backend in summary.backends
            if backend.hardware != summary.hardware
        ),
        f"The test is {f'suite {name}' if (name := summary.suite.name) else 'no published suite'}, with the hash "
        f"{summary.suite.sha256[:12]}. Runs with one hash can be merged.",
        *served,
    ]
