"""An audit as Markdown."""

from collections.abc import Mapping
from typing import Any

from nulltest.report.markup import NONE, document, escape, listed, table

Record = Mapping[str, Any]
_RESULTS = {True: "pass", False: "**FAIL**", None: "not tried"}


def markdown(summary: Record) -> str:
    audits = summary["audits"]
    blocks = ["# Audit"]
    if audits[1:]:
        rows = ([escape(audit["label"]), _outcome(audit)] for audit in audits)
        blocks.append(table(["Backend", "Result"], rows, text_columns=2))
    for audit in audits:
        blocks.append(f"## {escape(audit['label'])}: {_outcome(audit)}")
        if audit["checks"]:
            checks = (
                [check["check"], _RESULTS[check["passed"]], escape(check["text"])]
                for check in audit["checks"]
            )
            blocks += [table(["Check", "Result", "Finding"], checks, text_columns=3)]
        else:
            blocks.append(escape(audit["reason"] or NONE))
    return document([*blocks, f"Hardware: {escape(summary['hardware'])}."])


def _outcome(audit: Record) -> str:
    if audit["passed"] is None:
        return "blocked"
    failed = [check["check"] for check in audit["checks"] if check["passed"] is False]
    return f"fails on {listed(failed)}" if failed else "passes"
