"""The sections of the tuner's report."""

from collections.abc import Iterator
from typing import NoReturn

from nulltest.base.errors import InputError
from nulltest.report import provenance
from nulltest.report.document import (
    Block,
    Cell,
    Paragraph,
    Report,
    Section,
    Strong,
    Table,
)
from nulltest.report.few_cases import few_of, noted
from nulltest.report.formatting import NONE, interval, listed, number, percent
from nulltest.report.tune import marked
from nulltest.report.tune.answer import answer
from nulltest.report.tune.budgets import budgets_of
from nulltest.report.tune.code import deploying
from nulltest.report.tune.names import setup_name
from nulltest.report.wording import judged_note, rate_name
from nulltest.results.paired import Change
from nulltest.results.tune.advice import Check
from nulltest.results.tune.feeds import DetectorFeed, Figure, PickedArm, RecognizerFeed, TurnArm, WordArm
from nulltest.results.tune.summary import Tuning


def report(tuning: Tuning) -> Report:
    sections = []
    if tuning.frameworks and tuning.adapters:
        sections.append(deploying(tuning, tuning.frameworks, tuning.adapters))
    if tuning.marked:
        sections.append(marked.section(tuning, tuning.marked))
    if tuning.detector:
        sections.append(_turns(tuning, tuning.detector))
    if tuning.recognizer:
        sections.append(_words(tuning, tuning.recognizer))
    sections += [_budgets(tuning), _test(tuning)]
    sounds = [sound for condition in tuning.conditions for sound in condition.sounds]
    # An enhancer's mixes share its licence.
    enhancers = {each.key or each.id: each for each in tuning.backends[1:]}.values()
    engines = [*enhancers, *tuning.detectors, *tuning.recognizers]
    sections += provenance.failures(tuning.failures)
    sections.append(provenance.licences(tuning.corpus, engines, sounds))
    return Report("What to deploy", answer(tuning), sections)


def csv(_: object) -> NoReturn:
    raise InputError("--format csv: the tuner's result is not one table. Use --format json.")


def _test(tuning: Tuning) -> Section:
    weights = listed(
        f"{provenance.condition_name(each)} {percent(each.weight, '.0f')}%" for each in tuning.conditions
    )
    split = (
        f", split by {tuning.split_by} with seed {tuning.options.seed}. Weights: {weights}. "
        "Intervals are 95%, and those of the verdicts hold jointly"
    )
    method = Paragraph(f"{tuning.corpus.name}{'' if tuning.marked else split}. Run on {tuning.hardware}.")
    return Section("The test", [method, *provenance.non_commercial_note(tuning.conditions)])


def _budgets(tuning: Tuning) -> Section:
    rows: list[list[Cell]] = [
        [name.capitalize(), amount(check.most), amount(check.value), _met(check)]
        for name, check, amount in budgets_of(tuning.budgets)
    ]
    return Section("Budgets", [Table(["Budget"], ["At most", "This front end", "Met"], rows)])


def _met(check: Check) -> Cell:
    if not check.met:
        return Strong("no")
    return "yes, but not for certain" if check.interval and check.interval[1] > check.most else "yes"


def _figure(figure: Figure, scale: float = 100, form: str = ".1f") -> str:
    value = NONE if figure.value is None else format(scale * figure.value, form)
    return f"{value} ({interval(figure.interval, scale, form)})" if figure.interval else value


def _name(arm: WordArm) -> str:
    return f"{arm.backend} (with failures)" if arm.failed else arm.backend


def _words(tuning: Tuning, feed: RecognizerFeed) -> Section:
    names = [condition.name for condition in tuning.conditions]

    def row(half: str, arm: WordArm) -> list[str]:
        totals = (arm.conditions[name] for name in names)
        rates = [percent(each.errors / each.words if each.words else None) for each in totals]
        judged = f"; judged {percent(arm.judged_wer.value)}" if arm.loops and arm.judged_wer else ""
        return [half, _name(arm), _figure(arm.wer) + judged, *rates, str(arm.loops)]

    note = Paragraph(
        f"{rate_name(tuning.unit)} % of {tuning.recognizers[0].label}, on whole clips with no endpointer."
    )
    rows = [row("Choosing", arm) for arm in feed.choosing]
    rows += [row("Held out", arm) for arm in feed.held_out]
    table = Table(["Half", "Backend"], ["Weighted", *names, "Loops"], rows)
    arms = (*feed.choosing, *feed.held_out)
    judged = (
        [Paragraph(judged_note(tuning.unit))] if any(arm.loops and arm.judged_wer for arm in arms) else []
    )
    return Section("The evidence for the recognizer's audio", [note, table, *judged])


def _turns(tuning: Tuning, feed: DetectorFeed) -> Section:
    def held_out_row(arm: TurnArm, name: str) -> list[str]:
        few = few_of(arm.answered_turns, arm.turns) if arm.answered_turns else None
        return [
            f"{name} (with failures)" if arm.failed else name,
            _figure(arm.faults),
            *(percent(each.value) for each in (arm.interrupted, arm.missed, arm.never_ends, arm.cutoffs)),
            noted(_figure(arm.wait_ms, 1, ",.0f"), few and f"{few} answered"),
        ]

    rows = [held_out_row(feed.untuned, "What you have")]
    rows += [
        held_out_row(arm, setup_name(tuning, arm.backend, arm.vad)) for arm in feed.held_out if feed.choosing
    ]
    if changes := feed.changes:
        parts = (
            feed.against_preset,
            changes.interrupted,
            changes.missed,
            changes.never_ends,
            changes.cutoffs,
        )
        rows.append(["The change", *map(_change, parts), _change(changes.wait_ms, 1, "+,.0f")])
    note = "On the held-out speakers, in every 100 turns. A fault is any of the next four."
    if feed.untuned.counts_unanswered:
        note += " In the wait, a turn that is missed or never ends counts as 4 s."
    blocks: list[Block] = [
        Paragraph(note),
        Table(["Set-up"], ["Faults", "Replies stopped", "Missed", "Never end", "Cut off", "Wait ms"], rows),
        *map(Paragraph, _earlier_trials(feed)),
        Paragraph(
            f"On the choosing speakers, each detector and feed got its best of {feed.endpointers_tried:,} endpointers. "
            "These figures flatter the winner, so quote the ones above."
        ),
        Table(
            ["Set-up", "Endpointer"],
            ["Faults", "Cut off", "Wait ms", "In budget", "Threshold", "Start ms", "Silence ms", "Volume"],
            [_picked_row(tuning, arm) for arm in feed.choosing],
        ),
    ]
    return Section("The evidence for the detector and its endpointer", blocks)


def _change(change: Change | None, scale: float = 100, form: str = "+.1f") -> str:
    return _figure(Figure(change.delta, change.interval), scale, form) if change else NONE


def _earlier_trials(feed: DetectorFeed) -> Iterator[str]:
    """Those that an earlier tuner made, which has no row of changes."""
    if feed.changes:
        return
    trials = {
        f"{feed.challenger} against raw audio": feed.trial,
        "The tuned one against yours": feed.against_preset,
    }
    for name, change in trials.items():
        if change:
            yield f"{name}: faults changed by {_change(change)} in 100 turns. The verdict: {change.verdict}."


def _picked_row(tuning: Tuning, arm: PickedArm) -> list[str]:
    own = arm.endpointer
    return [
        setup_name(tuning, arm.backend, arm.vad),
        "tuned" if arm.is_tuned else "yours",
        percent(arm.faults),
        percent(arm.cutoffs),
        number(arm.latency_ms, ",.0f"),
        "no" if arm.misses else "yes",
        *(f"{value:g}" for value in (own.threshold, own.start_ms, own.silence_ms, own.min_volume)),
    ]
