"""The gate's result as a comment for a pull request: the verdict first, and a bounded size.

It is posted where others read it. So it holds only figures, our own sentences and the names that `PublicNames`
allows. Paths, the user's own names and engines' errors go to `details`, which is for the terminal.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nulltest.base.backends import RAW
from nulltest.report.document import (
    Block,
    Bullets,
    Cell,
    Paragraph,
    Section,
    Strong,
    Table,
    Text,
    with_code,
)
from nulltest.report.formatting import counted, interval, listed, number
from nulltest.report.gate.names import PublicNames
from nulltest.report.wording import rate_name
from nulltest.results.gate.margins import (
    FALSE_ALARMS,
    INVENTED,
    LOOPS,
    MISSES,
    MS,
    PER_MINUTE,
    POINTS,
    UNITS,
    WER,
)
from nulltest.results.gate.records import Arm, Decision, Finding, Gap
from nulltest.results.turns.figures import TurnFigure
from nulltest.scoring.verdicts import MIN_CLUSTERS

MOST_ROWS = 20
_MOST_ITEMS, _MOST_NAMED = 8, 3
_TITLES = {
    INVENTED: "Invented words a min",
    LOOPS: "Clips with a loop %",
    FALSE_ALARMS: "VAD false alarms %",
    MISSES: "VAD misses %",
    TurnFigure.LATENCY_MEAN: "Mean latency ms",
    TurnFigure.LATENCY_P50: "P50 latency ms",
    TurnFigure.LATENCY_P90: "P90 latency ms",
    TurnFigure.CUTOFFS_PER_TURN: "Turns cut off %",
    TurnFigure.CUTOFFS_PER_PAUSE: "Pauses cut %",
    TurnFigure.NEVER_ENDS: "Turns that never end %",
    TurnFigure.FALSE_BARGE_INS: "False barge-ins a min",
    TurnFigure.REPLIES_INTERRUPTED: "Replies interrupted %",
    TurnFigure.FALSE_STARTS: "False starts a min",
    TurnFigure.HELD_OPEN: "Held open %",
    TurnFigure.MISSED: "Missed turns %",
    TurnFigure.MISSED_SHORT: "Missed short turns %",
    TurnFigure.MISSED_MEDIUM: "Missed medium turns %",
    TurnFigure.MISSED_LONG: "Missed long turns %",
    TurnFigure.ONSET_DELAY: "Onset delay ms",
    TurnFigure.CLIPPED_SPEECH: "Speech clipped %",
}
_GAPS = {
    "missing": "The new run lacks {engine}. Run it, or give `--pair` or `--ignore`.",
    "no rows": "The new run lacks rows for {engine}.",
    "not streamed": "{engine} was processed elsewhere, so its latency is unknown. Run it as an engine.",
    "failed clips": "{rows} of {engine} failed in {where}.",
    "failed": "{engine} failed in {where}.",
    "blocked": "{engine} was blocked in {where}.",
}


class _Form(NamedTuple):
    """How the figures of a unit are written."""

    scale: float
    digits: str
    suffix: str
    plural: str


_FORMS = {
    POINTS: _Form(100, "z.2f", "points", "shares"),
    MS: _Form(1, "z.0f", "ms", "delays"),
    PER_MINUTE: _Form(1, "z.2f", "a min", "rates"),
}


def comment(decision: Decision, names: PublicNames) -> Section:
    shown = sorted(filter(_is_news, decision.results), key=_urgency)
    blocks: list[Block] = [
        Paragraph(Strong(_headline(decision))),
        _some([with_code(_gap(gap, names)) for gap in decision.gaps]),
        _some([(Strong("Warning:"), f" {warning}") for warning in decision.warnings]),
    ]
    if shown:
        blocks.append(_table(decision, shown[:MOST_ROWS], names))
    if rest := shown[MOST_ROWS:]:
        blocks.append(Paragraph(with_code(f"And {len(rest):,} more. `--format json` has them all.")))
    notes = [*_margins(decision), *_margins_shown(decision), *_notes(decision, names)]
    blocks.append(Bullets([with_code(note) for note in notes]))
    return Section(f"nulltest: {'passed' if decision.passed else 'failed'}", blocks)


def details(decision: Decision, names: PublicNames) -> list[str]:
    """What the comment that was written with these `names` leaves out, for whoever ran the command."""
    return [
        *(f"{alias.capitalize()} is {name}." for (_, name), alias in names.aliases.items()),
        *(f"{gap.id}, in the {gap.side}: {gap.reason}" for gap in decision.gaps if gap.reason),
    ]


def _some(items: Sequence[Text]) -> Bullets:
    if rest := items[_MOST_ITEMS:]:
        return Bullets([*items[:_MOST_ITEMS], f"And {len(rest):,} more."])
    return Bullets(items)


def _few(items: Sequence[str]) -> str:
    if rest := items[_MOST_ITEMS:]:
        return listed([*items[:_MOST_ITEMS], f"{len(rest):,} more"])
    return listed(items)


def _headline(decision: Decision) -> str:
    if decision.passed:
        if any(finding.changed for finding in decision.results):
            return "Over all conditions, the new run is shown to be inside the margin."
        return "No figure changed on any clip."
    failures = [finding.failure for finding in decision.results]
    reasons = []
    if worse := failures.count("regression"):
        reasons.append(counted(worse, "regression"))
    if unshown := failures.count("not shown"):
        reasons.append(f"{counted(unshown, 'figure')} not shown to be inside the margin")
    if decision.gaps:
        reasons.append("some clips or arms could not be compared")
    return _capitalized(f"{listed(reasons)}.")


def _gap(gap: Gap, names: PublicNames) -> str:
    sentence = _GAPS[gap.problem].format(
        engine=names.with_kind(gap.kind, gap.id),
        rows=counted(gap.rows, "row"),
        where="the new run" if gap.side == "candidate" else "the baseline, so record that again",
    )
    return _capitalized(sentence)


def _capitalized(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def _is_news(finding: Finding) -> bool:
    if finding.failure or finding.verdict in ("better", "worse"):
        return True
    return finding.changed and finding.condition is None


def _urgency(finding: Finding) -> tuple[int, bool, bool, int]:
    return (
        ["regression", "not shown", None].index(finding.failure),
        finding.condition is not None,
        not finding.changed,
        ["worse", "better", "cannot tell", "tie"].index(finding.verdict),
    )


def _table(decision: Decision, shown: Sequence[Finding], names: PublicNames) -> Table:
    arms = {arm for finding in decision.results for arm in (finding.arm, finding.paired_with)}
    # An engine that every arm has is left out of their names.
    kinds = [
        kind
        for kind in Arm.__struct_fields__
        if kind == "backend" or len({getattr(arm, kind) for arm in arms} - {None}) > 1
    ]
    rows: list[list[Cell]] = [
        [
            _verdict(finding, decision.clustered_by),
            ", ".join(_engines(finding, kinds, names)),
            "all" if finding.condition is None else names.of("condition", finding.condition),
            f"{rate_name(decision.unit)} %" if finding.figure == WER else _TITLES[finding.figure],
            *_figures(finding),
        ]
        for finding in shown
    ]
    return Table(["Verdict", "Arm", "Condition", "Figure"], ["Before", "After", "Change", "Interval"], rows)


def _engines(finding: Finding, kinds: Sequence[str], names: PublicNames) -> Iterator[str]:
    for kind in kinds:
        before, after = getattr(finding.arm, kind), getattr(finding.paired_with, kind)
        if before != after:
            yield f"{names.of(kind, before)} → {names.of(kind, after)}"
        elif before is not None and (kind, before) != ("pipeline", RAW):
            yield names.of(kind, before)


def _figures(finding: Finding) -> list[str]:
    form = _FORMS[UNITS[finding.figure]]

    def written(value: float | None, sign: str = "") -> str:
        return number(None if value is None else form.scale * value, sign + form.digits)

    return [
        written(finding.baseline),
        written(finding.candidate),
        written(finding.delta, "+"),
        interval(finding.delta_interval, form.scale, f"+{form.digits}"),
    ]


def _verdict(finding: Finding, cluster: str) -> Text:
    if finding.failure:
        return Strong("worse" if finding.failure == "regression" else "margin not shown")
    if finding.verdict == "worse":
        return "worse, inside the margin"
    if finding.cause is None or finding.cause == "wide interval":
        return finding.verdict
    causes = {"few clusters": f"few {cluster}s", "one cluster": f"rests on one {cluster}"}
    return f"{finding.verdict} ({causes.get(finding.cause, finding.cause)})"


def _margins(decision: Decision) -> Iterator[str]:
    """Each figure by its name, but for the many of a unit that share a margin."""
    figures = defaultdict(list)
    for figure, size in decision.margins.items():
        figures[UNITS[figure], size].append(figure)
    groups = sorted(figures.items(), key=lambda item: len(item[1]))
    commonest = {unit: size for (unit, size), _ in groups}
    said = []
    for (unit, size), names in groups:
        form = _FORMS[unit]
        amount = f"{form.scale * size:g} {form.suffix}"
        which = listed(f"`{name}`" for name in names)
        if len(names) > _MOST_NAMED and size == commonest[unit]:
            has_exceptions = sum(other == unit for other, _ in figures) > 1
            which = f"{'the other' if has_exceptions else 'all'} {form.plural}"
        said.append(f"{'1 point' if amount == '1 points' else amount} for {which}")
    if said:
        yield f"The margin is {'; '.join(said)}. `--no-worse-than` sets another."


def _margins_shown(decision: Decision) -> Iterator[str]:
    cluster = decision.clustered_by
    options = [
        f"--no-worse-than {figure}={_FORMS[UNITS[figure]].scale * size:g}"
        for figure, size in decision.margins_shown.items()
        if size is not None
    ]
    if options:
        yield (
            f"To pass, an interval must end below its margin, and more {cluster}s make it narrower. "
            f"The least that this corpus can show for this change is `{' '.join(options)}`."
        )
    if unshown := [f"`{figure}`" for figure, size in decision.margins_shown.items() if size is None]:
        yield (
            f"This corpus can show no margin for a change in {listed(unshown)}. "
            f"That takes {MIN_CLUSTERS} {cluster}s that have the figure in both runs."
        )


def _notes(decision: Decision, names: PublicNames) -> Iterator[str]:
    findings = decision.results
    if any(finding.rests_on_loops and _is_news(finding) for finding in findings):
        yield "A verdict here would differ without the clips on which the recognizer looped."
    if changed := [
        f"{names.of(one.kind, one.id)} ({', '.join(one.parts)})" for one in decision.changed_engines
    ]:
        yield f"Changed: {_few(changed)}."
    if unpaired := [f"{names.of(one.kind, one.id)} ({one.why})" for one in decision.unpaired]:
        yield f"Not compared: {_few(unpaired)}."
    if same := sum(not finding.changed for finding in findings):
        yield f"Figures that are the same on every clip: {same:,} of {len(findings):,}."
    if names.aliases or any(gap.reason for gap in decision.gaps):
        yield "Your own names and the engines' errors are not posted. The command prints them on standard error."
    yield (
        f"Compared over {counted(decision.clusters, decision.clustered_by)}. Less is better. "
        "The intervals of what changed hold jointly at 95%, pooled and by condition."
    )
