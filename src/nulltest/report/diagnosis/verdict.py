"""What a listener's marks settled, in words."""

from collections.abc import Iterator

from nulltest.report.diagnosis import commands
from nulltest.report.diagnosis.names import setup_names
from nulltest.report.document import Text, with_code
from nulltest.report.formatting import counted
from nulltest.results.diagnosis.marks import ENOUGH_MARKS
from nulltest.results.diagnosis.settling import MISS_WEIGHT, Settled
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.paired import Change
from nulltest.scoring.verdicts import MIN_CLUSTERS

_RANK = {"better": 0, "cannot tell": 1, "tie": 2, "worse": 3, None: 4}


def leading(summary: DiagnosisSummary) -> Settled:
    return min(summary.comparisons, key=lambda each: (_RANK[each.overall.verdict], each.overall.delta or 0))


def headline(summary: DiagnosisSummary) -> str:
    best, names = leading(summary), setup_names(summary)
    first, rival = names[0], names[best.rival]
    if best.overall.verdict == "better":
        if best.missed.verdict == "worse":
            return f"Change from {first} to {rival}: it does better on balance, but it misses more callers."
        return f"Change from {first} to {rival}: your marks show that it {_gain(best)}."
    if best.overall.verdict == "worse":
        fault = "misses more of your callers" if best.missed.verdict == "worse" else "makes more mistakes"
        return f"Keep {first}: your marks show that {rival} {fault}."
    if best.overall.verdict == "tie":
        return f"Keep {first}: by your marks, {rival} does just the same on these calls."
    return f"Keep {first} for now: your marks cannot tell whether {rival} is better."


def _gain(best: Settled) -> str:
    if best.false_interruptions.verdict == "better":
        return "would stop your agent less often for sounds that are not the caller"
    return "misses fewer of your callers" if best.missed.verdict == "better" else "makes fewer mistakes"


def points(summary: DiagnosisSummary) -> Iterator[Text]:
    best, names = leading(summary), setup_names(summary)
    first, rival = names[0], names[best.rival]
    unsure = f", and {best.unsure:,} unsure or skipped" if best.unsure else ""
    yield (
        f"You went through {_sampled(best):,} of the {counted(best.moments, 'moment')} at which {first} and {rival} "
        f"disagree: {best.callers:,} the caller, {best.others:,} not the caller{unsure}."
    )
    per_reply = "replies" if summary.totals.calls_with_agent else "turns"
    if best.callers or best.others:
        yield f"False interruptions with {rival}: {_difference(best.false_interruptions, per_reply)}."
        yield f"Times that {rival} would not hear the caller: {_difference(best.missed, 'turns')}."
    if best.overall.interval:
        yield (
            f"The ranges are 95% intervals. The verdict counts a missed caller as {MISS_WEIGHT} false interruptions."
            + " An unsure or skipped moment widens them, as it could be either." * bool(best.unsure)
        )
    if strays := summary.totals.stray_marks:
        yield (
            f"Marks not counted, as they lie beyond a stretch of unmarked moments: {strays:,}. "
            "The moments are a fair sample only if you mark them in order."
        )
    yield _next(summary, best)


def _difference(change: Change, unit: str) -> str:
    if change.delta is None:
        return "not known"
    figure = f"about {_more(change.delta)} in every 100 {unit}"
    is_none = round(100 * change.delta) == 0
    if change.interval is None:
        return f"{'no difference' if is_none else figure}, but these are too few calls to be sure"
    least, most = sorted(change.interval, reverse=change.interval[1] < 0)
    ends = f"between {_more(least)} and {_more(most)}"
    if is_none:
        return f"your marks show no difference, but it could be {ends} in every 100 {unit}"
    return f"{figure} ({ends})"


def _more(share: float) -> str:
    count = round(100 * share)
    return f"{abs(count)} {'fewer' if count < 0 else 'more'}"


def _sampled(settled: Settled) -> int:
    return settled.callers + settled.others + settled.unsure


def _next(summary: DiagnosisSummary, best: Settled) -> Text:
    overall = best.overall
    if overall.verdict == "better":
        return ("Next, get the code for your agent: ", commands.tune(summary))
    if overall.cause == "few clusters":
        needed = counted(MIN_CLUSTERS, summary.clustered_by)
        return f"A verdict needs {needed}, not {overall.clusters}. Add calls, and mark again."
    if overall.cause == "failed clips":
        return "An engine failed on some calls, and a set-up is never called better with calls missing."
    if overall.cause == "one cluster":
        return f"The difference rests on one {summary.clustered_by}. Add calls, and mark again."
    if overall.verdict == "cannot tell" and (left := best.moments - _sampled(best)):
        more = min(left, max(ENOUGH_MARKS, _sampled(best)))
        return (
            f"Either the marks are too few or the difference is small. To find out, mark the next "
            f"{counted(more, 'moment')} in {commands.page_path(summary)}, save the marks again, and run: ",
            commands.again(summary),
        )
    return with_code("To try something else, name another `--vad` or `--backend`, and leave out `--marks`.")
