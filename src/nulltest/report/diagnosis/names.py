"""The words for a diagnosis's set-ups, causes and figures."""

from nulltest.base.backends import RAW
from nulltest.report.document import Moments
from nulltest.report.formatting import NONE
from nulltest.results.diagnosis.figures import SetupFigures, Share
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.timelines.records import MomentKind
from nulltest.scoring.causes import Cause

CAUSES: dict[Cause, str] = {
    "voices": "background voices",
    "echo": "the agent's own echo",
    "noise": "noise or music",
    "quiet": "a quiet caller",
}
CAUSE_MOMENTS: dict[Cause, MomentKind] = {
    "voices": MomentKind.BACKGROUND_VOICE,
    "echo": MomentKind.ECHO,
    "noise": MomentKind.NOISE,
    "quiet": MomentKind.QUIET_CALLER,
}


def setup_names(summary: DiagnosisSummary) -> list[str]:
    """In the order of its results. A name has only the parts that tell the set-ups apart."""
    detectors, backends, endpointers = (
        {each.id: each.label for each in engines}
        for engines in (summary.detectors, summary.backends, summary.endpointers)
    )
    has_several = len({each.endpointer for each in summary.results}) > 1

    def name(setup: SetupFigures) -> str:
        behind = "" if setup.backend == RAW else f" behind {backends[setup.backend]}"
        under = f" with {endpointers[setup.endpointer]}" if has_several else ""
        return f"{detectors[setup.vad]}{behind}{under}"

    return list(map(name, summary.results))


def moments(setup: SetupFigures, *kinds: MomentKind) -> Moments:
    return Moments(kinds, setup.backend, setup.vad, setup.endpointer)


def in_percent(share: Share) -> str:
    return NONE if share.value is None else f"{share.value:.0%}"


def out_of(share: Share) -> str:
    return f"{share.part:,.0f} of {share.whole:,.0f}"


def some_calls(count: int, total: int) -> str:
    if total == 1:
        return "this call"
    return f"all {total:,} calls" if count == total else f"{count:,} of the {total:,} calls"
