"""What the matrix advises: what to deploy, how sure that is, and the worst fault that remains."""

from collections.abc import Iterator, Sequence

from nulltest.base.backends import PASSTHROUGH, RAW
from nulltest.report.formatting import listed, percent
from nulltest.results.matrix.cells import INVENTED_MARGIN, Cell, Difference
from nulltest.results.matrix.summary import MatrixSummary


def name_of(summary: MatrixSummary, backend: str) -> str:
    return "raw audio" if backend == RAW else summary.labels[backend]


def rivals(summary: MatrixSummary, stt: str) -> list[Cell]:
    """The pools that have a verdict, the best first."""
    cells = (
        cell for cell in summary.pooled if cell.stt == stt and cell.verdict and cell.backend != PASSTHROUGH
    )
    return sorted(cells, key=lambda cell: cell.change.as_change().delta or 0)


def choice(summary: MatrixSummary, base: Cell) -> Cell:
    """The best of those shown to beat the baseline, and one that can run in a live call if any can."""
    winners = [cell for cell in rivals(summary, base.stt) if cell.verdict == "better"]
    return min(winners, key=lambda cell: _why_not_live(summary, cell) is not None, default=base)


def loops_more(cell: Cell) -> bool:
    return cell.change.loop_change is not None and cell.change.loop_change.verdict == "worse"


def size(change: Difference, unit: str) -> str:
    """Such as "4.1 more errors in 100 words"."""
    delta = change.as_change().delta or 0
    scale, what = _measure(change, unit)
    amount = f"{scale * abs(delta):.1f}"
    return f"as many {what}" if amount == "0.0" else f"{amount} {'more' if delta > 0 else 'fewer'} {what}"


def headline(summary: MatrixSummary, base: Cell) -> str:
    name = name_of(summary, base.backend)
    if not (others := rivals(summary, base.stt)):
        return f"No enhancer was compared with {name}."
    chosen = choice(summary, base)
    if chosen is base:
        return _keep(summary, name, others)
    scale, _ = _measure(chosen.change, summary.unit)
    least = scale * -(chosen.change.as_change().interval or (0, 0))[1]
    sure = f"of at least {least:.1f}" if least >= 0.05 else "but it may be small"
    gain = f"It made {size(chosen.change, summary.unit)} than {name}, and this run shows a real gain, {sure}."
    if obstacle := _why_not_live(summary, chosen):
        return f"Use {name_of(summary, chosen.backend)} on recordings. {gain} {obstacle}"
    return f"Use {name_of(summary, chosen.backend)}. {gain}"


def remaining_faults(summary: MatrixSummary, base: Cell) -> Iterator[str]:
    chosen = choice(summary, base)
    name, unit = name_of(summary, chosen.backend), summary.unit
    cells = [cell for cell in summary.cells if (cell.backend, cell.stt) == (chosen.backend, chosen.stt)]
    rated = [cell for cell in cells if cell.judged_wer]
    if worst := max(rated, key=lambda cell: cell.judged_wer or 0, default=None):
        yield (
            f"The worst remaining fault: with {name}, the recognizer makes {percent(worst.judged_wer)} errors in "
            f"100 {unit}s {_where(summary, worst)}. Most often it {_commonest(worst).format(unit)}."
        )
    if harmed := [str(cell.condition) for cell in cells if cell.verdict == "worse" or loops_more(cell)]:
        yield f"Take care in {listed(harmed)}: there, {name} does worse than {name_of(summary, base.backend)}."


def _keep(summary: MatrixSummary, name: str, others: Sequence[Cell]) -> str:
    nothing = "No enhancer" if summary.baseline == RAW else "Nothing else"
    if all(cell.verdict == "worse" for cell in others):
        who = "everything else that was tried" if others[1:] else name_of(summary, others[0].backend)
        return f"Keep {name}. This run shows that recognition is worse with {who}."
    if not (sound := [cell for cell in others if not loops_more(cell)]):
        who = listed(name_of(summary, cell.backend) for cell in others)
        return f"Keep {name}. This run shows that the recognizer gets stuck repeating itself more often with {who}."
    open_cases = [cell.change.as_change() for cell in sound if cell.verdict != "worse"]
    if any(change.cause == "failed clips" for change in open_cases):
        return f"Keep {name} for now. {nothing} was shown to help, but some clips failed, so this run cannot be sure."
    scale, what = _measure(others[0].change, summary.unit)
    margin = INVENTED_MARGIN if others[0].change.of_invented else summary.margin
    gains = [-change.interval[0] for change in open_cases if change.interval]
    if len(gains) < len(open_cases):
        return f"Keep {name} for now. {nothing} was shown to help, but this run is too small to be sure."
    if (most := scale * max(gains, default=0)) <= scale * margin:
        bound = f"{scale * margin:.1f} {what}"
        return f"Keep {name}. {nothing} was shown to help, and any gain is very likely under {bound}."
    return (
        f"Keep {name} for now. {nothing} was shown to help, "
        f"but this run cannot rule out a gain of up to {most:.1f} {what}."
    )


def _measure(change: Difference, unit: str) -> tuple[int, str]:
    return (1, f"invented {unit}s a minute") if change.of_invented else (100, f"errors in 100 {unit}s")


def _why_not_live(summary: MatrixSummary, cell: Cell) -> str | None:
    backend = next(each for each in summary.backends if each.id == cell.backend)
    if not backend.streamed:
        return "Check that it can work during a live call."
    return "On this machine it is too slow for a live call." if (backend.rtf or 0) >= 1 else None


def _where(summary: MatrixSummary, cell: Cell) -> str:
    condition = next(each for each in summary.conditions if each.name == cell.condition)
    if not condition.steps:
        return "on the audio as recorded"
    return (
        f"in {condition.name} ({condition.description})" if condition.description else f"in {condition.name}"
    )


def _commonest(cell: Cell) -> str:
    replaced, dropped = cell.wer_substitutions or 0, cell.wer_deletions or 0
    added = (cell.judged_wer or 0) * (cell.wer_ref_words or 0) - replaced - dropped
    kinds = {
        "writes the wrong {}": replaced,
        "leaves {}s out": dropped,
        "adds {}s that the caller did not say": added,
    }
    return max(kinds, key=kinds.__getitem__)
