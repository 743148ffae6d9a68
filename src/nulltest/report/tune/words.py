"""What the trial of the recognizer's feed found, in words."""

from collections.abc import Iterator

from nulltest.report.few_cases import FEW_WORDS
from nulltest.report.formatting import counted, listed, percent
from nulltest.report.tune.names import Finding, backend_name, likely, new_feed
from nulltest.report.wording import why_undecided
from nulltest.results.tune.feeds import RecognizerFeed, WordArm
from nulltest.results.tune.summary import Tuning


def finding(tuning: Tuning, feed: RecognizerFeed) -> Finding:
    today, unit = feed.held_out[0], tuning.unit
    points = [_trial(tuning, feed)]
    if today.words < FEW_WORDS:
        points.append(f"The recognizer's held-out figures rest on only {counted(today.words, unit)}.")
    if not tuning.changes_words:
        is_open = (
            feed.trial is not None and feed.trial.verdict == "cannot tell" and (feed.trial.delta or 0) < 0
        )
        reason = "No other audio was shown to help the recognizer."
        return Finding((), reason, _worst(tuning, today), is_open, points)
    own = feed.held_out[1]
    gain = (
        f"The recognizer then makes {_errors(own)} errors in every 100 {unit}s, down from {_errors(today)}."
    )
    steps = [new_feed(tuning, feed.backend, "recognizer")]
    return Finding(steps, gain, _worst(tuning, own), points=[*points, *_worse(tuning, own, today)])


def _errors(arm: WordArm) -> str:
    return percent((arm.judged_wer or arm.wer).value)


def _trial(tuning: Tuning, feed: RecognizerFeed) -> str:
    unit, (choosing, held_out), change = tuning.split_by, feed.speakers, feed.trial
    today = backend_name(tuning, tuning.today.recognizer_backend)
    if len(feed.choosing) == 1:
        return f"The recognizer keeps {today}, as nothing else could be tried."
    among = f"{counted(len(feed.choosing) - 1, 'candidate')} on {counted(choosing, unit)}"
    if change is None or feed.challenger is None:
        return f"The recognizer keeps {today}. Of {among}, none did better."
    said = f"For the recognizer, the best of {among} was {backend_name(tuning, feed.challenger)}."
    if change.delta is not None:
        made = f"{percent(abs(change.delta))} {'fewer' if change.delta < 0 else 'more'}"
        said += (
            f" On {counted(held_out, 'other')} it led to {made} errors in 100 {tuning.unit}s than {today}."
        )
    if change.verdict == "better" and change.interval:
        return f"{said} That is no accident: {likely(change.interval, '.1f')}."
    why = why_undecided(change, unit)
    return f"{said} No gain is proved, so the recognizer keeps {today}. {why or ''}".rstrip()


def _worst(tuning: Tuning, arm: WordArm) -> str:
    rates = {name: totals.errors / totals.words for name, totals in arm.conditions.items() if totals.words}
    if not any(rates.values()):
        return ""
    name = max(rates, key=rates.__getitem__)
    place = f"in {name}, " if len(rates) > 1 else ""
    return f"{place}the recognizer makes {percent(rates[name], '.0f')} errors in every 100 {tuning.unit}s"


def _worse(tuning: Tuning, own: WordArm, today: WordArm) -> Iterator[str]:
    if more := [
        name for name, totals in own.conditions.items() if totals.errors > today.conditions[name].errors
    ]:
        yield f"The recognizer made more errors in {listed(more)}, though that could be chance."
    delays = {each.id: each.latency_with_block_ms or 0 for each in tuning.backends}
    if (later := delays[own.backend] - delays[today.backend]) > 0:
        yield f"The enhancer delays the recognizer's audio by up to {later:,.0f} ms."
