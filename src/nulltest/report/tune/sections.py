"""The sections of the tuner's report."""

from typing import NoReturn

from nulltest.base.errors import InputError
from nulltest.report import provenance
from nulltest.report.document import (
    Block,
    Cell,
    Listing,
    Paragraph,
    Report,
    Section,
    Strong,
    Table,
    with_code,
)
from nulltest.report.few_cases import few_of, noted
from nulltest.report.formatting import NONE, interval, listed, number, percent
from nulltest.report.tune.answer import answer, budgets_of
from nulltest.report.wording import judged_note, rate_name
from nulltest.results.folder import FRONT_END
from nulltest.results.tune.feeds import DetectorFeed, Figure, PickedArm, RecognizerFeed, TurnArm, WordArm
from nulltest.results.tune.summary import Arguments, Frameworks, Tuning


def report(tuning: Tuning) -> Report:
    sections = [_test(tuning), _budgets(tuning)]
    if tuning.recognizer:
        sections.append(_words(tuning, tuning.recognizer))
    if tuning.detector:
        sections.append(_turns(tuning.detector))
    if tuning.frameworks:
        sections.append(deploying(tuning.frameworks))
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
    method = Paragraph(
        f"{tuning.corpus.name}, split by {tuning.split_by} with seed {tuning.options.seed}. "
        f"Weights: {weights}. Figures of the choosing half flatter its winner, so quote the held-out ones. "
        f"Intervals are 95%, and those of the changes from raw hold jointly. Run on {tuning.hardware}."
    )
    return Section("The test", [method, *provenance.non_commercial_note(tuning.conditions)])


def _budgets(tuning: Tuning) -> Section:
    rows: list[list[Cell]] = [
        [name, amount(check.most), amount(check.value), "yes" if check.met else Strong("no")]
        for name, check, amount in budgets_of(tuning.budgets)
    ]
    return Section("Budgets", [Table(["Budget"], ["At most", "This front end", "Met"], rows)])


def _figure(figure: Figure, scale: float = 100, form: str = ".1f") -> str:
    value = NONE if figure.value is None else format(scale * figure.value, form)
    return f"{value} ({interval(figure.interval, scale, form)})" if figure.interval else value


def _name(arm: WordArm | TurnArm) -> str:
    return f"{arm.backend} (with failures)" if arm.failed else arm.backend


def _words(tuning: Tuning, feed: RecognizerFeed) -> Section:
    names = [condition.name for condition in tuning.conditions]

    def row(half: str, arm: WordArm) -> list[str]:
        totals = (arm.conditions[name] for name in names)
        rates = [percent(each.errors / each.words if each.words else None) for each in totals]
        judged = f"; judged {percent(arm.judged_wer.value)}" if arm.loops and arm.judged_wer else ""
        return [half, _name(arm), _figure(arm.wer) + judged, *rates, str(arm.loops)]

    note = Paragraph(
        f"{rate_name(tuning.unit)} % of {tuning.recognizers[0].label}, on whole clips with no gate."
    )
    rows = [row("Choosing", arm) for arm in feed.choosing]
    rows += [row("Held out", arm) for arm in feed.held_out]
    table = Table(["Half", "Backend"], ["Weighted", *names, "Loops"], rows)
    arms = (*feed.choosing, *feed.held_out)
    judged = (
        [Paragraph(judged_note(tuning.unit))] if any(arm.loops and arm.judged_wer for arm in arms) else []
    )
    return Section("The recognizer's feed", [note, table, *judged])


def _turns(feed: DetectorFeed) -> Section:
    note = Paragraph(
        "A fault is a turn that is cut off, missed or never ends, or a reply of the agent's that the gate would "
        "stop. Counts are in 100 turns. "
        f"The choosing half gave each feed its best of {feed.endpointers_tried:,} gates:"
    )
    choosing = Table(
        ["Backend"],
        ["Threshold", "Start ms", "Silence ms", "Volume", "Faults", "Cut off", "Latency ms", "In budget"],
        [_picked_row(arm) for arm in feed.choosing],
    )
    rows = [_held_out_row(arm, "tuned") for arm in feed.held_out if feed.choosing]
    rows.append(_held_out_row(feed.untuned, f"{feed.untuned.preset} preset"))
    held_out = Table(
        ["Held out"], ["Faults", "Cut off", "Missed", "Never end", "Replies stopped", "Latency ms"], rows
    )
    blocks: list[Block] = [note, choosing, held_out]
    if feed.untuned.counts_unanswered:
        waits = "In these latencies and in their budget, a turn that is missed or never ends counts as 4 s."
        blocks.append(Paragraph(waits))
    return Section("The detector's feed and its gate", blocks)


def _picked_row(arm: PickedArm) -> list[str]:
    own = arm.endpointer
    return [
        arm.backend,
        *(f"{value:g}" for value in (own.threshold, own.start_ms, own.silence_ms, own.min_volume)),
        percent(arm.faults),
        percent(arm.cutoffs),
        number(arm.latency_ms, ",.0f"),
        "no" if arm.misses else "yes",
    ]


def _held_out_row(arm: TurnArm, endpointer: str) -> list[str]:
    few = few_of(arm.answered_turns, arm.turns) if arm.answered_turns else None
    return [
        f"{_name(arm)}, {endpointer}",
        _figure(arm.faults),
        *(percent(each.value) for each in (arm.cutoffs, arm.missed, arm.never_ends, arm.interrupted)),
        noted(_figure(arm.wait_ms, 1, ",.0f"), few and f"{few} answered"),
    ]


def _call(name: str, arguments: Arguments) -> str:
    lines = "".join(f"    {key}={value!r},\n" for key, value in arguments.items())
    return f"{name}(\n{lines})".replace("'", '"')


def _lacks(missing: list[str]) -> Paragraph:
    if not missing:
        return Paragraph("These are the front end above.")
    return Paragraph(
        (Strong("These cannot express"), f" {'; '.join(missing)}. The figures above are not theirs.")
    )


def deploying(frameworks: Frameworks) -> Section:
    """The code holds numbers and fixed words, and no text of the user's."""
    pipecat, livekit = frameworks.pipecat, frameworks.livekit
    strategy = "SpeechTimeoutUserTurnStopStrategy"
    how = with_code(
        f'`FrontEnd.from_file("{FRONT_END}")` from `nulltest.live` is the front end that was measured. To use it in a '
        "framework, put `FrontEndProcessor` or `FrontEndVAD` in place of the VAD below, and keep the rest. "
        "In LiveKit, only a recognizer that does not stream can get enhanced audio from it. "
        "Both frameworks also wait for a transcript, which no latency here counts."
    )
    in_pipecat = f"""# Pipecat
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregatorParams
from pipecat.turns.user_stop import {strategy}
from pipecat.turns.user_turn_strategies import UserTurnStrategies

params = {_call("VADParams", pipecat.vad)}
vad = SileroVADAnalyzer(params=params)
stop = {_call(strategy, pipecat.stop_strategy)}
user_params = LLMUserAggregatorParams(vad_analyzer=vad, user_turn_strategies=UserTurnStrategies(stop=[stop]))"""
    if pipecat.pipeline:
        in_pipecat += f"""

from pipecat.pipeline.worker import PipelineParams

# This rate decides which of Silero's networks runs.
pipeline_params = {_call("PipelineParams", pipecat.pipeline)}"""
    in_livekit = f"""# LiveKit
from livekit.agents import AgentSession, TurnHandlingOptions, inference

vad = {_call("inference.VAD", livekit.vad)}
turn_handling = {_call("TurnHandlingOptions", livekit.turn_handling)}
session = AgentSession(vad=vad, turn_handling=turn_handling)"""
    blocks: list[Block] = [
        Paragraph(how),
        Listing(in_pipecat),
        _lacks(pipecat.cannot_express),
        Listing(in_livekit),
        _lacks(livekit.cannot_express),
    ]
    return Section("Deploying it", blocks)
