"""An audit's report."""

from collections import defaultdict

from nulltest.report.document import Answer, Paragraph, Report, Section, Strong, Table, Text, with_code
from nulltest.report.formatting import NONE, listed
from nulltest.results.audit import AuditSummary, EnhancerAudit

_RESULTS: dict[bool | None, Text] = {True: "pass", False: Strong("FAIL"), None: "not tried"}
# What each failed check means for a call, the gravest first. A busy machine alone can fail the timing.
_FAULTS = {
    "output": "fails, or gives audio that cannot be used",
    "state": "lets one call change the sound of the next",
    "reference": "does not sound as its author's own code does",
    "delay": "is not shown to have the delay that it declares",
    "timing": "is too slow for a live call on this machine",
    "silence": "goes wrong when the line is completely silent",
    "gain": "makes some callers much louder or quieter",
    "repeats": "gives different output for the same audio",
}


def report(summary: AuditSummary) -> Report:
    audits = summary.audits
    outcomes = Table(["Backend", "Result"], [], [[audit.label, _outcome(audit)] for audit in audits])
    overview = [outcomes] if audits[1:] else []
    hardware = Paragraph(f"Hardware: {summary.hardware}.")
    return Report("Audit", _answer(audits), [*overview, *map(_section, audits), hardware])


def _answer(audits: list[EnhancerAudit]) -> Answer:
    passed = [audit.label for audit in audits if audit.passed]
    blocked = [audit.label for audit in audits if audit.passed is None]
    faults = defaultdict(list)
    for audit in audits:
        if audit.passed is False:
            faults[_worst_fault(audit)].append(audit.label)
    points: list[Text] = []
    if audits[1:]:
        headline = f"{len(passed)} of these {len(audits)} enhancers passed every check"
        headline += f": {listed(passed)}." if passed else "."
        points += [
            f"The worst fault of {listed(names)}: {'each' if names[1:] else 'it'} {fault}."
            for fault, names in faults.items()
        ]
        if blocked:
            points.append(f"{listed(blocked)} could not be checked here.")
    elif passed:
        headline = f"{passed[0]} passed every check, so it is fit to try in a live call."
    elif faults:
        headline = f"Do not rely on {audits[0].label} yet. Its worst fault: it {_worst_fault(audits[0])}."
    else:
        headline = f"{blocked[0]} could not be checked here."
    if passed:
        points.append(with_code("A pass does not show that an enhancer helps. `nulltest run` measures that."))
    return Answer(headline, points)


def _worst_fault(audit: EnhancerAudit) -> str:
    failed = {check.check for check in audit.checks if check.passed is False}
    return next(fault for check, fault in _FAULTS.items() if check in failed)


def _section(audit: EnhancerAudit) -> Section:
    rows = [[check.check, _RESULTS[check.passed], check.text] for check in audit.checks]
    found = Table(["Check", "Result", "Finding"], [], rows) if rows else Paragraph(audit.reason or NONE)
    return Section(f"{audit.label}: {_outcome(audit)}", [found])


def _outcome(audit: EnhancerAudit) -> str:
    if audit.passed is None:
        return "blocked"
    failed = [check.check for check in audit.checks if check.passed is False]
    return f"fails on {listed(failed)}" if failed else "passes"
