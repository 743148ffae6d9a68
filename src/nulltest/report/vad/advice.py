"""What the detector benchmark advises: which detector to use, how sure that is, and its worst fault."""

from collections import defaultdict
from collections.abc import Iterator

from nulltest.base.backends import RAW
from nulltest.report.formatting import listed, percent
from nulltest.report.vad.arms import Arms, auc_of, with_auc
from nulltest.results.vad.records import ArmResult

_PLACES = {"family": "in {} noise", "condition": "in {}"}
_MOST_NAMED = 3


def ranked(arms: Arms) -> list[ArmResult]:
    """The detectors on raw audio, the best first. One that failed on some files, or knows the test, cannot lead."""
    results = [result for result in with_auc(arms.at(arms.windows[0])) if result.arm.backend == RAW]
    return sorted(
        results, key=lambda result: (result.status != "ok", arms.knows_the_test(result.arm), -auc_of(result))
    )


def chosen(arms: Arms, best: ArmResult) -> ArmResult:
    """The best detector, behind an enhancer only if that was shown to help it."""
    helped = [
        result
        for result in with_auc(arms.at(best.arm.window_ms))
        if result.arm.vad == best.arm.vad
        and (change := arms.change(result.arm, best.arm))
        and change.verdict == "better"
    ]
    return max(helped, key=auc_of, default=best)


def headline(arms: Arms) -> str:
    best, *others = ranked(arms)
    choice = chosen(arms, best)
    if arms.knows_the_test(best.arm):
        start = (
            f"This run cannot judge {arms.label(best.arm)}, which was trained on data that this test uses. "
            "Test it on your own recordings."
        )
    elif rivals := [other for other in others if not arms.knows_the_test(other.arm)]:
        start = _against_detectors(arms, choice, best, rivals)
    elif choice is not best:
        start = f"Use {arms.name(choice.arm)}."
    else:
        start = f"No other detector could be compared with {arms.name(best.arm)}."
        if any(result.arm.backend != RAW for result in arms.scored):
            start = f"Keep raw audio for {arms.name(best.arm)}. No enhancer was shown to help it."
    helps = [] if choice is best else ["This run shows that the enhancer helps it."]
    return " ".join([start, *helps, *_worst_fault(arms, choice)])


def _against_detectors(arms: Arms, choice: ArmResult, best: ArmResult, rivals: list[ArmResult]) -> str:
    names = defaultdict(list)
    for rival in rivals:
        change = arms.change(rival.arm, best.arm)
        verdict = change.verdict if change and change.verdict in ("worse", "tie") else None
        names[verdict].append(arms.name(rival.arm))
    beaten, equal, untold = names["worse"], names["tie"], names[None]
    options = [arms.name(choice.arm), *(equal if choice is best else [])]
    said = [f"Use {' or '.join(options)}{' for now' if untold else ''}."]
    subject = "it" if choice is best and not equal else arms.name(best.arm)
    if equal:
        said.append(f"This run shows that {listed([subject, *equal])} are about equally good.")
    if beaten:
        who = listed(beaten) if len(beaten) <= _MOST_NAMED else f"{len(beaten)} other detectors"
        said.append(f"This run shows that {subject} finds speech better than {who}.")
    if untold:
        said.append(f"{'It' if subject == 'it' else subject} was not shown to beat {listed(untold)}.")
    return " ".join(said)


def _worst_fault(arms: Arms, result: ArmResult) -> Iterator[str]:
    missed, false_alarms = result.miss or 0, result.false_alarm or 0
    if not missed and not false_alarms:
        return
    fault = f"misses {share(missed)} of the speech"
    if false_alarms > missed:
        fault = f"hears speech in {share(false_alarms)} of the audio that has none"
    yield f"The worst remaining fault: {arms.label(result.arm)} {fault}."
    for kind, place in _PLACES.items():
        if len(strata := with_auc(result.strata.get(kind, []))) > 1:
            yield f"It does worst {place.format(min(strata, key=auc_of).groups[kind])}."
            return


def share(fraction: float | None) -> str:
    return f"{percent(fraction, '.1f' if fraction and not 0.01 <= fraction <= 0.99 else '.0f')}%"
