"""The tuner's answer: change to this, keep what you have, or nothing here fixes it."""

from collections.abc import Iterator, Sequence

from nulltest.report.document import Answer, Text, spans, with_code
from nulltest.report.formatting import listed
from nulltest.report.provenance import overlap, shares_test_data
from nulltest.report.tune import marked, turns, words
from nulltest.report.tune.budgets import shortfalls
from nulltest.report.tune.code import TITLE
from nulltest.report.tune.names import Finding, todays_name
from nulltest.report.wording import not_run
from nulltest.results.tune.summary import Tuning
from nulltest.scoring.verdicts import MIN_CLUSTERS


def answer(tuning: Tuning) -> Answer:
    findings = list(_findings(tuning))
    points: list[Text] = [*_too_few(tuning), *(point for each in findings for point in each.points)]
    points += shortfalls(tuning)
    if tuning.frameworks:
        points.append(f'The code for Pipecat and LiveKit is in the report, under "{TITLE}".')
    points += [*_untested(tuning), *_caveats(tuning), _today(tuning)]
    return Answer(" ".join([*(tuning.warnings or ()), _headline(tuning, findings)]), points)


def _findings(tuning: Tuning) -> Iterator[Finding]:
    if tuning.marked:
        yield marked.finding(tuning, tuning.marked)
    if tuning.detector:
        yield turns.finding(tuning, tuning.detector)
    if tuning.recognizer:
        yield words.finding(tuning, tuning.recognizer)


def _headline(tuning: Tuning, findings: Sequence[Finding]) -> str:
    first = findings[0]
    if changes := [each for each in findings if each.steps]:
        opening = f"Change to this: {listed(step for each in changes for step in each.steps)}."
        reasons = [each.reason for each in changes]
    elif tuning.advice == "nothing":
        opening, reasons = "Nothing here fixes it.", [first.reason]
    else:
        opening, reasons = f"Keep what you have{', for now' if first.is_open else ''}.", [first.reason]
    worst = f"The worst remaining fault: {first.worst}." if first.worst else ""
    return " ".join(filter(None, [opening, *reasons, worst]))


def _too_few(tuning: Tuning) -> Iterator[str]:
    unit = tuning.split_by
    held_out = [feed.speakers[1] for feed in (tuning.recognizer, tuning.detector) if feed]
    if held_out and min(held_out) < MIN_CLUSTERS:
        yield (
            f"Too few {unit}s: {min(held_out)} held out, and a verdict needs {MIN_CLUSTERS}. So no change could "
            f"have been proved, and the figures are rough. Give {2 * MIN_CLUSTERS} {unit}s or more."
        )


def _untested(tuning: Tuning) -> Iterator[str]:
    if tuning.untested.detector:
        yield f"The detector and the endpointer were not tested. {tuning.untested.detector}"
    if tuning.untested.recognizer and not tuning.marked:
        yield f"The recognizer's audio stays as it is, untested. {tuning.untested.recognizer}"


def _caveats(tuning: Tuning) -> Iterator[str]:
    if tuning.split_by != "speaker" and not tuning.marked:
        yield "Some speakers are unknown, so their recordings were split. One person may be in both halves."
    if (feed := tuning.detector) and feed.advice == "tuned":
        for engine in (*tuning.detectors, *tuning.backends):
            if engine.id in (feed.best_arm.vad, feed.backend) and shares_test_data(engine):
                yield f"This test may flatter {engine.label}. {overlap(engine)}"
    yield from not_run([*tuning.detectors, *tuning.backends])


def _today(tuning: Tuning) -> Text:
    if tuning.today.was_given:
        return f"What you run today is {todays_name(tuning)}."
    remedy = (
        "name it first in the diagnosis, with `--vad` and `--endpointer`"
        if tuning.marked
        else "say so with `--framework` or `--today`"
    )
    return (
        f"This takes {todays_name(tuning)} for what you run today.",
        *spans(with_code(f" If you run something else, {remedy}.")),
    )
