"""What a diagnosis found: the largest fault, its likely cause, and the next command."""

from collections.abc import Iterator
from typing import NamedTuple

from nulltest.report.diagnosis import commands, verdict
from nulltest.report.diagnosis.measured import example, measured, suspected
from nulltest.report.diagnosis.names import CAUSES, in_percent, setup_names, some_calls
from nulltest.report.document import Answer, Code, Command, Text
from nulltest.report.formatting import counted, listed
from nulltest.report.wording import not_run
from nulltest.results.diagnosis.figures import LONG_WAIT_S
from nulltest.results.diagnosis.findings import Fault, Measure, share_of
from nulltest.results.diagnosis.marks import ENOUGH_MARKS
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.scoring.causes import Cause

_FAULTS: dict[Measure, str] = {
    "interrupted": "your agent would stop talking in {} of its replies",
    "unheard": "your agent would not hear {} of what sounds like the caller speaking",
    "long waits": f"your agent would keep callers waiting for over {LONG_WAIT_S:g} s after {{}} of their turns",
    "open": "your agent would take {} of the call for the caller speaking",
}
_NO_CAUSE = "Nothing in the background explains that, so listen before you change anything."
_FEW_DISPUTES = 5  # So few cannot give a verdict, however they are marked.


class _Remedy(NamedTuple):
    what: str
    key: str
    name: str


_CALLER = _Remedy("a detector that listens for the caller alone", "vad", "caller")
_MORE_SENSITIVE = [
    _Remedy("an endpointer that sets no least volume", "endpointers", "livekit"),
    _Remedy("a detector that listens for any speech", "vad", "silero"),
]
# By the fault's cause or, if it has none, by the fault.
_REMEDIES: dict[Cause | Measure, list[_Remedy]] = {
    "voices": [_CALLER],
    "echo": [_CALLER, _Remedy("an echo canceller before the detector", "backends", "echo-canceller")],
    "noise": [_CALLER, _Remedy("a noise suppressor before the detector", "backends", "gtcrn")],
    "quiet": _MORE_SENSITIVE,
    "unheard": _MORE_SENSITIVE,
    "interrupted": [_CALLER],
    "open": [_CALLER],
    "long waits": [_Remedy("an endpointer that ends a turn on silence alone", "endpointers", "livekit")],
}


def answer(summary: DiagnosisSummary) -> Answer:
    totals = summary.totals
    absent = not_run([*summary.backends, *summary.detectors, *summary.endpointers])
    if not totals.calls:
        return Answer("Nothing was measured, as an engine failed on every call.", absent)
    if 2 * totals.swapped >= totals.calls or 2 * totals.silent_caller > totals.calls:
        return _wrong_channels(summary)
    if summary.comparisons:
        *settled, following = verdict.points(summary)
        points = [*settled, *suspected(summary), *_channel_points(summary), *absent, following]
        return Answer(verdict.headline(summary), points)
    points = [*_channel_points(summary), *measured(summary), *suspected(summary), *_assumed(summary), *absent]
    return Answer(_headline(summary), [*points, _next(summary)])


def _headline(summary: DiagnosisSummary) -> str:
    totals = summary.totals
    found = _fault(summary, summary.fault) if summary.fault else _no_fault(summary)
    if 2 * totals.silent_agent > totals.calls:
        return f"The agent's channel is silent in {some_calls(totals.silent_agent, totals.calls)}. {found}"
    if summary.channels in ("mono", "identical"):
        what = "have one channel" if summary.channels == "mono" else "hold the same sound on both channels"
        if summary.fault:
            found = f"If they hold the caller's side alone: {found[0].lower()}{found[1:]}"
        return f"These recordings {what}, so the agent cannot be told from the caller. {found}"
    return found


def _no_fault(summary: DiagnosisSummary) -> str:
    totals = summary.totals
    these = "this call" if totals.calls == 1 else f"these {totals.calls:,} calls"
    if not totals.calls_with_agent:
        return f"No large fault shows in {these}, but interruptions cannot be counted without the agent's channel."
    despite = (
        f", despite {listed(CAUSES[each.cause] for each in summary.findings)}" if summary.findings else ""
    )
    return f"No large fault shows in {these}{despite}: your agent would seldom stop talking or miss a caller."


def _fault(summary: DiagnosisSummary, fault: Fault) -> str:
    finding = next((each for each in summary.findings if each.cause == fault.cause), None)
    is_of_some = finding is not None and finding.calls < 0.8 * summary.totals.calls
    figures = finding.figures if finding and is_of_some else summary.results[0]
    what = _FAULTS[fault.measure].format(in_percent(share_of(fault.measure, figures)))
    if finding is None:
        return f"{what[0].upper()}{what[1:]}. {_NO_CAUSE}"
    opening = f"in {some_calls(finding.calls, summary.totals.calls)}, {what}" if is_of_some else what
    return f"{opening[0].upper()}{opening[1:]}. The likely cause is {CAUSES[finding.cause]}."


def _wrong_channels(summary: DiagnosisSummary) -> Answer:
    totals = summary.totals
    if 2 * totals.silent_caller > totals.calls:
        headline = (
            f"Nobody speaks on the caller's channel in {some_calls(totals.silent_caller, totals.calls)}."
        )
        why = "Check that the recordings hold the caller, and on which channel."
    else:
        headline = (
            f"The channels look swapped in {some_calls(totals.swapped, totals.calls)}, "
            "so these figures may be of your agent and not your callers."
        )
        why = (
            "The channel that was given as the caller's behaves like an agent: it has no background, and it "
            "opens the call or is talked over throughout."
        )
    command = commands.swapped(summary)
    points: list[Text] = [(f"{why} To take them the other way round, run: ", command) if command else why]
    if totals.swapped:
        found = verdict.headline(summary) if summary.comparisons else _headline(summary)
        points.append(
            f"If your callers do speak first, the channels are right, and the answer is this. {found}"
        )
    return Answer(headline, [*points, *measured(summary)])


def _channel_points(summary: DiagnosisSummary) -> Iterator[Text]:
    totals = summary.totals
    if summary.channels in ("mono", "identical"):
        yield (
            "If the agent's voice is in the recordings, it is taken for the caller's. To count interruptions, "
            "record the caller and the agent on a channel each."
        )
    if totals.silent_agent:
        yield (
            f"Nobody speaks on the agent's channel in {_those(summary, 'silent agent', totals.silent_agent)}, so "
            "no interruption can be counted there. Check that your recorder writes the agent to that channel."
        )
    if totals.silent_caller:
        yield f"Nobody speaks on the caller's channel in {_those(summary, 'silent caller', totals.silent_caller)}."
    if totals.swapped:
        yield (
            f"The channels look swapped in {_those(summary, 'swapped', totals.swapped)}: there the caller's channel "
            "behaves like an agent. They are still in the figures, so move them to a folder of their own."
        )


def _those(summary: DiagnosisSummary, what: str, count: int) -> str:
    return some_calls(count, summary.totals.calls) + example(summary, what, count)


def _assumed(summary: DiagnosisSummary) -> Iterator[Text]:
    first, given = summary.results[0], summary.arguments or {}
    if not ("vad" in given and "endpointers" in given):
        detector = next(each.label for each in summary.detectors if each.id == first.vad)
        endpointer = next(each.label for each in summary.endpointers if each.id == first.endpointer)
        assumed = f"Your agent is taken to run {detector} under the settings of {endpointer}."
        yield (
            f"{assumed} If it does not, name what it runs first, with ",
            Code("--vad"),
            " and ",
            Code("--endpointer"),
            ".",
        )


def _next(summary: DiagnosisSummary) -> Text:
    totals, names = summary.totals, setup_names(summary)
    if summary.channels == "agent not given":
        return (
            "Next, say which channel has the agent, so that interruptions and echo can be found: ",
            commands.with_agent(summary),
        )
    first, *rivals = summary.results
    if summary.fault and (remedy := _remedy(summary, summary.fault)):
        return (f"Next, try {remedy.what}: ", commands.adding(summary, remedy.key, remedy.name))
    misses_more = any(each.unheard.part >= first.unheard.part + _FEW_DISPUTES for each in rivals)
    if totals.disputed >= _FEW_DISPUTES and (summary.fault or summary.findings or misses_more):
        who = f"{names[0]} and {names[1]}" if len(names) == 2 else "the set-ups"
        unknown = (
            f"Not known yet: who is right at the {counted(totals.disputed, 'moment')} where {who} disagree."
        )
        if commands.is_private(summary):
            return (
                f"{unknown} A private page has no audio. For one on which to mark them by ear, run: ",
                commands.again(summary, private=[]),
            )
        how_many = "them" if totals.disputed <= ENOUGH_MARKS else f"about {ENOUGH_MARKS} of them"
        return (
            f"{unknown} Open {commands.page_path(summary)}, mark {how_many} by ear, save {commands.MARKS_FILE} "
            "in this folder, and run: ",
            Command(commands.with_marks(summary)),
        )
    if summary.fault:
        return "The set-ups here all do much the same. The page plays those moments, unless it is private."
    return (
        "Whether your agent cuts callers off in their pauses is measured only on calls with speech labels. "
        "To see what a voice in the caller's room would do to it, run: ",
        commands.elsewhere(summary, "what-if", conditions=["--condition", "room_talker_snr12"]),
    )


def _remedy(summary: DiagnosisSummary, fault: Fault) -> _Remedy | None:
    """Something that has not been tried, unless a set-up here already has far less of the fault."""
    own, *others = (share_of(fault.measure, each).value or 0 for each in summary.results)
    if any(other <= own * 2 / 3 for other in others):
        return None
    tried = {
        "vad": [each.id for each in summary.detectors],
        "backends": [each.id for each in summary.backends],
        "endpointers": [each.id for each in summary.endpointers],
    }
    remedies = _REMEDIES[fault.cause or fault.measure]
    return next((each for each in remedies if each.name not in tried[each.key]), None)
