"""The matrix's answer in plain words."""

from collections import defaultdict
from collections.abc import Iterator

from nulltest.base.backends import PASSTHROUGH
from nulltest.report.document import Answer, Text
from nulltest.report.formatting import counted, interval, listed, percent
from nulltest.report.matrix import advice, disagreement, measures
from nulltest.report.matrix.own_raw import own_raw
from nulltest.report.wording import judged_note, not_run, rate_name, why_undecided
from nulltest.results.matrix.cells import Cell
from nulltest.results.matrix.summary import MatrixSummary
from nulltest.scoring.signals import SI_SDR
from nulltest.scoring.verdicts import Verdict


def answer(summary: MatrixSummary) -> Answer:
    name = advice.name_of(summary, summary.baseline)
    points: list[Text] = [f"Warning: {warning}" for warning in summary.warnings]
    if bases := summary.scored_baselines:
        headline = advice.headline(summary, bases[0])
        if len({advice.choice(summary, base).backend for base in bases}) > 1:
            headline = f"The choice depends on the recognizer. With {bases[0].stt}: {headline}"
        points += _recognition(summary, name)
    elif any(cell.measure(SI_SDR) is not None for cell in summary.pooled):
        headline = (
            "No verdict on recognition, as there are no transcripts. The signal measures do not replace one."
        )
        points += measures.points(summary)
    elif summary.disagreement:
        headline = "No verdict: without transcripts, nothing says which arm is right."
    else:
        headline = "Nothing could be scored."
    points += disagreement.points(summary, name)
    points += [
        f"{backend.label} was processed elsewhere, so it is not verified to stream."
        for backend in summary.backends
        if not backend.streamed
    ]
    points += not_run(summary.recognizers)
    if any(engine.status == "ok" for engine in summary.recognizers):
        points += not_run([*summary.backends, *summary.detectors])
    points += [f"{each.name} was not run: {each.blocked}" for each in summary.conditions if each.blocked]
    return Answer(f"On synthetic speech: {headline}" if summary.corpus.synthetic else headline, points)


def findings(summary: MatrixSummary, stt: str) -> list[tuple[str, Verdict | None]]:
    """The answer's point about each enhancer, and its verdict."""
    return [
        (f"{summary.labels[rival.backend]}: {finding(rival, summary)}", rival.verdict)
        for rival in advice.rivals(summary, stt)
    ]


def _recognition(summary: MatrixSummary, name: str) -> Iterator[str]:
    base, *others = summary.scored_baselines
    found = findings(summary, base.stt)
    yield from advice.remaining_faults(summary, base)
    yield from (point for point, _ in found)
    yield from _against_raw(summary, base.stt)
    yield from _exceptions(summary, base.stt, name)
    yield from _level(summary, base, name)
    for other in others:
        yield " ".join([*_level(summary, other, name), advice.headline(summary, other)])
    if found and others:
        yield from _splits(summary)
    if summary.has_loops:
        yield judged_note(summary.unit, summary.loops_by_counts)


def _level(summary: MatrixSummary, base: Cell, name: str) -> list[str]:
    unit = summary.unit
    cells = [
        cell for cell in summary.cells if (cell.backend, cell.stt) == (base.backend, base.stt) and cell.clips
    ]
    scope = f"over {len(cells)} conditions" if cells[1:] else f"in {cells[0].condition}"
    said = [
        f"With {base.stt}, {name} gives {cell.invented.per_minute:.1f} invented {unit}s a minute "
        f"in {cell.condition}."
        for cell in cells
        if cell.invented
    ]
    if base.wer is None:
        return said
    rate = f"{unit} error rate ({rate_name(unit)}) of {percent(base.wer)}%"
    return [f"With {base.stt}, {name} has a {rate} {scope} ({base.wer_ref_words:,} {unit}s).", *said]


def finding(cell: Cell, summary: MatrixSummary) -> str:
    change = cell.change.as_change()
    sentences = ["loops more." if change.cause == "more loops" else f"{change.verdict}."]
    if change.delta is None:
        sentences.append(f"There are no {summary.unit}s to compare.")
    else:
        ends = interval(change.interval, 1 if cell.change.of_invented else 100, "+z.1f")
        likely = f" (likely range {ends})" if change.interval else ""
        sentences.append(f"It made {advice.size(cell.change, summary.unit)}{likely}.")
    if (loops := cell.change.loop_change) and loops.verdict in ("better", "worse"):
        amount = f"{percent(abs(loops.delta or 0))} {'more' if loops.verdict == 'worse' else 'fewer'}"
        sentences.append(f"The recognizer got stuck repeating itself on {amount} clips in 100.")
    if change.cause != "more loops" and (why := why_undecided(change, summary.clustered_by)):
        sentences.append(why)
    if raw := own_raw(cell):
        sentences.append(f"It comes from another run, where raw audio had {raw}.")
    if cell.failed_clips:
        sentences.append(f"It failed on {counted(cell.failed_clips, 'clip')} and is compared on the rest.")
    return " ".join(sentences)


def _against_raw(summary: MatrixSummary, stt: str) -> Iterator[str]:
    cells = (cell for cell in summary.pooled if cell.stt == stt and cell.backend != PASSTHROUGH)
    if verdicts := {cell.backend: cell.against_raw.verdict for cell in cells if cell.against_raw}:
        winners = [summary.labels[backend] for backend, verdict in verdicts.items() if verdict == "better"]
        found = f"{listed(winners)} made fewer errors" if winners else "no enhancer was shown to help"
        yield f"Against raw audio instead, {found}."


def _exceptions(summary: MatrixSummary, stt: str, name: str) -> Iterator[str]:
    for cells in (summary.cells if summary.conditions[1:] else [], summary.groups):
        wins = defaultdict(list)
        for cell in cells:
            if (cell.stt, cell.verdict) == (stt, "better") and cell.backend != PASSTHROUGH:
                place = cell.condition or f"{cell.column} {cell.value}"
                wins[place].append(summary.labels[cell.backend])
        yield from (f"In {place} alone, {listed(winners)} beat {name}." for place, winners in wins.items())


def _splits(summary: MatrixSummary) -> Iterator[str]:
    splits = summary.split_verdicts
    if not splits:
        yield "The recognizers give every backend the same verdict."
    for split in splits:
        if split.condition is None or split.conflict:
            where = "" if split.condition is None else f" in {split.condition}"
            verdicts = "; ".join(f"{verdict} with {stt}" for stt, verdict in split.verdicts.items())
            how = "contradict each other" if split.conflict else "differ"
            yield f"The recognizers {how} on {summary.labels[split.backend]}{where}: {verdicts}."
    if rest := sum(split.condition is not None and not split.conflict for split in splits):
        yield f"In {counted(rest, 'cell')}, one recognizer gives a verdict where another cannot tell."
