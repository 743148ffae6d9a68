"""The gate's decision: paired verdicts between two runs, and whether the second may pass."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nulltest.base.errors import InputError
from nulltest.results.gate.comparability import cautions, changed_engines, check_alike, check_rows_alike
from nulltest.results.gate.figures import figures
from nulltest.results.gate.frames import FRAME_METRICS
from nulltest.results.gate.gaps import gaps, unpaired
from nulltest.results.gate.margins import (
    LOOP_MARGIN,
    LOOPS,
    WER,
    Asked,
    Margin,
    margin_above,
    margins_for,
    read_margins,
)
from nulltest.results.gate.partners import Pairing, read_pairing
from nulltest.results.gate.records import Decision, Failure, Families, Finding, Origin
from nulltest.results.gate.sides import Side, read_sides
from nulltest.results.paired import cluster_key
from nulltest.results.plain import to_plain
from nulltest.results.records import FORMAT_VERSION
from nulltest.results.stored import unchanged
from nulltest.results.turns.rows import TruthRow
from nulltest.scoring.text import find_normalizer


def compare_runs(
    baseline: str | os.PathLike[str],
    candidate: str | os.PathLike[str],
    *,
    pair: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    no_worse_than: float | str | Sequence[float | str] | None = None,
) -> dict[str, Any]:
    """Compares two folders of `nulltest run` or of `nulltest turns`. No engine runs.

    The options are those of `nulltest compare`, and the result is what its `--format json` prints:
    `passed` is true only if every figure that changed is shown to be inside its margin. Raises InputError.
    """
    decision = decide(Path(baseline), Path(candidate), _texts(pair), _texts(ignore), _texts(no_worse_than))
    return dict(to_plain(decision))


def decide(
    baseline: Path,
    candidate: Path,
    pair: Sequence[str] = (),
    ignore: Sequence[str] = (),
    no_worse_than: Sequence[str] = (),
) -> Decision:
    asked = read_margins(no_worse_than)
    old, new = read_sides(baseline, candidate)
    with unchanged([baseline, candidate]):
        check_alike(old, new)
        return compare_sides(old, new, read_pairing(old, new, pair, ignore), asked)


def compare_sides(old: Side, new: Side, pairing: Pairing, asked: Sequence[Asked]) -> Decision:
    pairs = pairing.arm_pairs(old, new)
    check_rows_alike(old, new, pairs)
    inputs = [row for row in old.inputs.values() if isinstance(row, TruthRow) or row.reference is not None]
    cluster_by = cluster_key(inputs)
    found = list(figures(old, new, pairing, cluster_by))
    missing = gaps(old, new, pairing)
    if not missing and all(figure.name in FRAME_METRICS for figure in found):
        raise InputError(
            f"{old.path} and {new.path} have nothing to compare: no pair of arms has reference words or turns. "
            + ("Ignore fewer engines." if pairing.ignored else "Give the corpus transcripts, and run again.")
        )
    ties = {str(figure.name): figure.metric.margin for figure in found}
    # Whether a margin for loops is accepted must not depend on whether these runs had one.
    margins = margins_for(asked, ties | {LOOPS: LOOP_MARGIN} if WER in ties else ties)
    families = Families(
        pooled=sum(figure.changed and figure.condition is None for figure in found),
        cells=sum(figure.changed and figure.condition is not None for figure in found),
    )
    findings = []
    for figure in found:
        family = families.pooled if figure.condition is None else families.cells
        # A figure that is the same on every clip cannot give a false finding, so it stands alone.
        finding = figure.judged(family if figure.changed else 1)
        finding.failure = _failure(finding, margins[finding.figure])
        findings.append(finding)
    failed = dict.fromkeys(finding.figure for finding in findings if finding.failure)
    return Decision(
        format_version=FORMAT_VERSION,
        study="compare",
        compared=old.run.study,
        passed=not missing and not failed,
        baseline=_origin(old),
        candidate=_origin(new),
        unit=find_normalizer(old.run.language, old.run.normalizer).unit,
        clustered_by=cluster_by,
        clusters=len({getattr(row, cluster_by) for row in inputs}),
        families=families,
        margins={figure: margin.size for figure, margin in margins.items()},
        margins_shown={figure: _margin_shown(figure, findings) for figure in failed},
        gaps=missing,
        unpaired=unpaired(old, new, pairing),
        changed_engines=list(changed_engines(old, new, pairing)),
        warnings=list(cautions(old, new, pairs)),
        results=findings,
        loops_by_counts=any(figure.loops_by_counts for figure in found),
    )


def _failure(finding: Finding, margin: Margin) -> Failure | None:
    """A single condition has too little audio to show a margin, so it fails only if it is worse."""
    ends = finding.delta_interval
    if finding.verdict == "worse" and not margin.allows_worse:
        return "regression"
    if not finding.changed or (ends and ends[1] < margin.size):
        return None
    # A run without loops proves no margin either, and one with no more than before must not fare worse than that.
    if finding.figure == LOOPS and (finding.delta or 0) <= 0:
        return None
    # A margin may be narrower than the tie.
    if finding.verdict == "worse" or (ends and ends[0] > margin.size):
        return "regression"
    return "not shown" if margin.must_be_shown and finding.condition is None else None


def _margin_shown(figure: str, findings: Sequence[Finding]) -> float | None:
    intervals = [
        finding.delta_interval
        for finding in findings
        if finding.figure == figure and finding.changed and (finding.failure or finding.condition is None)
    ]
    return None if None in intervals else margin_above(max(ends[1] for ends in intervals if ends))


def _origin(side: Side) -> Origin:
    return Origin(str(side.path), side.run.created, side.run.hardware, side.run.versions)


def _texts(given: object) -> list[str]:
    if given is None:
        return []
    return list(map(str, given if isinstance(given, Sequence) and not isinstance(given, str) else [given]))
