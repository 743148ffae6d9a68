"""The gate's result as a comment for a pull request: the verdict first, and a bounded size.

It is posted where others read it. So it holds only figures, our own sentences and the names that `PublicNames`
allows. Paths, the user's own names and engines' errors go to `details`, which is for the terminal.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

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
from nulltest.report.formatting import counted, listed
from nulltest.report.gate.advice import what_to_do
from nulltest.report.gate.figures import FORMS, columns, title
from nulltest.report.gate.names import PublicNames
from nulltest.report.wording import judged_note
from nulltest.results.gate.margins import (
    UNITS,
)
from nulltest.results.gate.records import Arm, Decision, Finding, Gap
from nulltest.scoring.verdicts import MIN_CLUSTERS

MOST_ROWS = 20
_MOST_ITEMS, _MOST_NAMED = 8, 3
_GAPS = {
    "missing": "The new run lacks {engine}. Run it, or give `--pair` or `--ignore`.",
    "no rows": "The new run lacks rows for {engine}.",
    "not streamed": "{engine} was processed elsewhere, so its latency is unknown. Run it as an engine.",
    "failed clips": "{rows} of {engine} failed in {where}.",
    "failed": "{engine} failed in {where}.",
    "blocked": "{engine} was blocked in {where}.",
}


def comment(decision: Decision, names: PublicNames) -> Section:
    shown = sorted(filter(_is_news, decision.results), key=_urgency)
    blocks: list[Block] = [
        _some([with_code(_gap(gap, names)) for gap in decision.gaps]),
        _some([(Strong("Warning:"), f" {warning}") for warning in decision.warnings]),
    ]
    if shown:
        blocks.append(_table(decision, shown[:MOST_ROWS], names))
    if rest := shown[MOST_ROWS:]:
        blocks.append(Paragraph(with_code(f"And {len(rest):,} more. `--format json` has them all.")))
    notes = [*_margins(decision), *_margins_shown(decision), *_notes(decision, names)]
    blocks.append(Bullets([with_code(note) for note in notes]))
    # Written last, so that the user's engines are numbered in the table's order.
    advice, reason = what_to_do(decision, names)
    opening = Paragraph((Strong(advice), f" {reason}"))
    return Section(f"nulltest: {'passed' if decision.passed else 'failed'}", [opening, *blocks])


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
            title(finding.figure, decision.unit),
            *columns(finding),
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


def _verdict(finding: Finding, cluster: str) -> Text:
    if finding.failure:
        return Strong("worse" if finding.failure == "regression" else "margin not shown")
    if finding.verdict == "worse":
        return "worse, inside the margin"
    if finding.cause is None or finding.cause == "wide interval":
        return finding.verdict
    if finding.cause == "more loops":
        return "loops more"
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
        form = FORMS[unit]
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
        f"--no-worse-than {figure}={FORMS[UNITS[figure]].scale * size:g}"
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
    if any(finding.judged and _is_news(finding) for finding in findings):
        yield judged_note(decision.unit, decision.loops_by_counts)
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
