"""The gate's first words: what to do, how sure that is, and the worst fault."""

from collections.abc import Sequence

from nulltest.report.formatting import counted
from nulltest.report.gate.figures import amount, in_words, movement
from nulltest.report.gate.names import PublicNames
from nulltest.results.gate.records import Decision, Finding


def what_to_do(decision: Decision, names: PublicNames) -> tuple[str, str]:
    """The advice, and its reason."""
    if decision.passed:
        if any(finding.changed for finding in decision.results):
            return (
                "Go ahead with this change.",
                "Over all conditions, any loss is inside the margin that you allow.",
            )
        return "Go ahead with this change.", "No figure changed on any clip."
    missing = " Also, some clips or engines could not be compared." if decision.gaps else ""
    if worse := [finding for finding in decision.results if finding.failure == "regression"]:
        worst = _worst(worse, decision)
        what = f"{in_words(worst, decision.unit)}{_where(worst, decision, names)}"
        if worse[1:]:
            found = f"It makes {len(worse):,} figures worse, beyond chance. The worst is {what}"
        else:
            found = f"It makes one figure worse, beyond chance: {what}"
        return "Do not ship this change.", f"{found}, which rose {movement(worst)}.{missing}"
    if unshown := [finding for finding in decision.results if finding.failure]:
        worst = _worst(unshown, decision)
        cluster = decision.clustered_by
        rise = f"a rise of {amount(worst.figure, ends[1])}" if (ends := worst.delta_interval) else "a loss"
        what = f"{in_words(worst, decision.unit)}{_where(worst, decision, names)}"
        return (
            f"Hold this change until it is tested on more {cluster}s.",
            f"It took {what} {movement(worst)}, and a test of {counted(decision.clusters, cluster)} "
            f"cannot rule out {rise}.{missing}",
        )
    return "Mend the run, and compare again.", "Some clips or engines could not be compared."


def _worst(findings: Sequence[Finding], decision: Decision) -> Finding:
    """A pooled one if there is any, and the furthest beyond its margin."""

    def rank(finding: Finding) -> tuple[bool, float]:
        is_shown = finding.failure == "regression"
        loss = finding.delta_interval[1] if finding.delta_interval and not is_shown else finding.delta
        return finding.condition is None, (loss or 0) / decision.margins[finding.figure]

    return max(findings, key=rank)


def _where(finding: Finding, decision: Decision, names: PublicNames) -> str:
    several = len({each.paired_with.backend for each in decision.results}) > 1
    parts = [f"with {names.of('backend', finding.paired_with.backend)}"] if several else []
    if finding.condition is not None:
        parts.append(f"in {names.of('condition', finding.condition)}")
    return f" ({', '.join(parts)})" if parts else ""
