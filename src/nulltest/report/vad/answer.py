"""The detector benchmark's answer in plain words."""

import itertools
from collections.abc import Iterator

from msgspec.structs import replace

from nulltest.base.backends import RAW
from nulltest.report.document import Answer, Text, with_code
from nulltest.report.few_cases import few_frames
from nulltest.report.formatting import counted, interval, listed, percent
from nulltest.report.vad import advice
from nulltest.report.vad.arms import Arms, auc_of, with_auc
from nulltest.report.wording import OUR_DETECTOR, not_run, why_undecided
from nulltest.results.matrix.reference_warnings import in_labels
from nulltest.results.vad.experiments import AS_IN_THE_PAPER, NATIVE, SUSPECTS
from nulltest.results.vad.records import Arm, ArmResult, AucChange, VadSummary


def answer(summary: VadSummary) -> Answer:
    arms = Arms(summary)
    ranked = advice.ranked(arms)
    points: list[Text] = []
    if not ranked:
        headline = _no_ranking(arms)
    else:
        ablation = _ablation(arms) if summary.against else None
        headline, evidence = ablation or (advice.headline(arms), [*_limits(arms), *_evidence(arms, ranked)])
        points += [*_little_evidence(arms, ranked[0]), *evidence, *_enhancers(arms)]
    points += [
        f"{arms.name(failure)} failed on {counted(failure.rows, 'file')}." for failure in summary.failures
    ]
    if stand_ins := [noise.name for noise in summary.noises if noise.kind == "stand-in"]:
        points.append(
            f"The {listed(stand_ins)} noises are stand-ins from ESC-50 and MS-SNSD, not LibriVAD's own, "
            "so these figures will differ from published ones."
        )
    points += not_run([*summary.detectors, *summary.backends])
    headline = " ".join([*in_labels(summary.corpus), headline])
    return Answer(("On synthetic speech: " if summary.corpus.synthetic else "") + headline, points)


def _little_evidence(arms: Arms, result: ArmResult) -> Iterator[str]:
    if few := few_frames(result, result.arm.window_ms):
        yield f"These figures are rough, as they rest on {few}."
    if result.auc_interval is None:
        yield f"These figures have no interval, as they rest on too few {arms.summary.clustered_by}s."


def _no_ranking(arms: Arms) -> str:
    priors = {result.speech_prior for result in arms.at(arms.windows[0])} - {None}
    if not priors:
        return "Nothing could be scored."
    kind = "every frame" if priors == {1} else "no frame"
    return (
        f"No detector can be judged, because the labels mark {kind} as speech. Add audio with the other kind."
    )


def _change(change: AucChange, arms: Arms) -> str:
    if change.delta is None:
        return "cannot tell, with no frames to compare."
    within = f", interval {interval(change.interval, 1, '+.3f')}" if change.interval else ""
    why = why_undecided(change, arms.summary.clustered_by)
    return f"{change.verdict} (AUC {change.delta:+.3f}{within}). {why or ''}".strip()


def _limits(arms: Arms) -> Iterator[Text]:
    """Of the detectors that this test cannot judge fairly."""
    for result in advice.ranked(arms):
        name = arms.label(result.arm)
        if arms.knows_the_test(result.arm):
            yield f"{name} was trained on data that this test uses, which may flatter it. So it is not chosen here."
        if result.arm.vad == OUR_DETECTOR:
            yield with_code(
                "The detector `caller` follows one caller and ignores other voices on purpose. Where the labels "
                "mark those as speech, this test counts them as its misses. Judge it with `nulltest turns`."
            )


def _evidence(arms: Arms, ranked: list[ArmResult]) -> Iterator[str]:
    best, *others = ranked
    choice = advice.chosen(arms, best)
    name = arms.name(choice.arm)
    yield (
        f"Given a moment with speech and one without, {name} gives the speech the higher score "
        f"{percent(choice.auc)} times in 100, where guessing gets 50. That is its AUC: {choice.auc:.3f}, "
        f"on frames of {choice.arm.window_ms:g} ms."
    )
    for other in others:
        if found := arms.change(other.arm, best.arm):
            yield f"{arms.name(other.arm)} against {arms.name(best.arm)}: {_change(found, arms)}"
    yield (
        f"At the usual threshold of 0.5, {name} misses {advice.share(choice.miss)} of the speech and hears "
        f"speech in {advice.share(choice.false_alarm)} of the rest."
    )
    score = (
        f"F1 weighs both faults, and 1 is perfect. Its F1 is {choice.f1:.3f}, and always saying speech would "
        f"get {choice.trivial_f1:.3f}."
    )
    if choice.best_f1 is not None:
        score += (
            f" The best threshold, {choice.best_threshold:.2g}, gets {choice.best_f1:.3f} on "
            f"{arms.summary.clustered_by}s that it was not chosen on."
        )
    yield score
    detector = arms.detectors[best.arm.vad]
    if detector.caveat and detector.id != OUR_DETECTOR:
        yield f"About {detector.label}: {detector.caveat}"
    yield from _window_effects(arms)


def _window_effects(arms: Arms) -> Iterator[str]:
    for series in arms.series.values():
        results = sorted(with_auc(series), key=auc_of)
        if results and auc_of(results[-1]) - auc_of(results[0]) > 2 * arms.summary.margin:
            low, high = (f"{end.auc:.3f} at {end.arm.window_ms:g} ms" for end in (results[0], results[-1]))
            yield f"{arms.name(results[0].arm)} depends on the window: its AUC runs from {low} to {high}."


def _enhancers(arms: Arms) -> Iterator[str]:
    for arm in (result.arm for result in arms.at(arms.windows[0])):
        if change := arms.change(arm, replace(arm, backend=RAW)):
            yield f"{arms.name(arm)}, against raw audio: {_change(change, arms)}"


def _ablation(arms: Arms) -> tuple[str, list[Text]] | None:
    changes: dict[str, list[AucChange]] = {name: [] for name in (NATIVE, *SUSPECTS)}
    gains = dict.fromkeys(changes, 0.0)
    for name, window in itertools.product(changes, arms.windows):
        change = arms.change(Arm(name, RAW, window), Arm(AS_IN_THE_PAPER, RAW, window))
        if change is None or change.delta is None:
            return None
        changes[name].append(change)
        gains[name] += change.delta
    shown = {name for name, found in changes.items() if any(change.verdict == "better" for change in found)}
    culprit = max(SUSPECTS, key=lambda name: gains[name])
    if {culprit, NATIVE} <= shown and gains[NATIVE] > 0:
        headline = (
            "Run Silero as its maker does: this run shows that the paper's way harms it. "
            f"Of the paper's four changes, {SUSPECTS[culprit]} cost most. Undoing that alone wins back "
            f"{percent(gains[culprit] / gains[NATIVE], '.0f')}% of the loss."
        )
    else:
        headline = "This run cannot tell which of the paper's four changes harms Silero."
    return headline, [
        ("Silero as its maker drives it" if name == NATIVE else f"Undoing {SUSPECTS[name]}")
        + " changes the AUC by "
        + listed(
            f"{change.delta:+.3f} at {window:g} ms ({change.verdict})"
            for window, change in zip(arms.windows, found, strict=True)
        )
        + "."
        for name, found in changes.items()
    ]
