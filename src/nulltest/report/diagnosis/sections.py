"""A diagnosis's report, and its figures as CSV."""

from collections.abc import Iterator

from nulltest.report import provenance
from nulltest.report.diagnosis.answer import answer
from nulltest.report.diagnosis.names import CAUSE_MOMENTS, CAUSES, in_percent, moments, out_of, setup_names
from nulltest.report.document import Bullets, Cell, Judged, Moments, Paragraph, Report, Section, Table
from nulltest.report.formatting import NONE, counted, duration, interval, percent, to_csv
from nulltest.results.diagnosis.figures import LONG_WAIT_S, SetupFigures, Share
from nulltest.results.diagnosis.settling import MISS_WEIGHT
from nulltest.results.diagnosis.summary import DiagnosisSummary
from nulltest.results.paired import Change
from nulltest.results.timelines.records import MomentKind

_MOST_LISTED = 50
_CHANNEL_FAULTS = {
    "swapped": "channels that look swapped",
    "silent agent": "a silent agent's channel",
    "silent caller": "a silent caller's channel",
}
_CSV_COLUMNS = (
    *("backend", "vad", "endpointer", "figure", "value", "low", "high", "of"),
    *("delta", "deltaLow", "deltaHigh", "verdict"),
)


def report(summary: DiagnosisSummary) -> Report:
    sounds = [sound for condition in summary.conditions for sound in condition.sounds]
    engines = [*summary.backends, *summary.detectors, *summary.turn_models]
    body = [
        *_settled(summary),
        _measured(summary),
        *_suspected(summary),
        *provenance.failures(summary.failures),
        provenance.licences(summary.corpus, engines, sounds),
    ]
    return Report(f"Diagnosis of {summary.corpus.name}", answer(summary), body)


def _settled(summary: DiagnosisSummary) -> Iterator[Section]:
    if not summary.comparisons:
        return
    names = setup_names(summary)

    def change(found: Change) -> Judged:
        ends = f" ({interval(found.interval, form='+.0f')})" if found.interval else ""
        return Judged(percent(found.delta, "+.0f") + ends, found.verdict)

    rows: list[list[Cell]] = [
        [
            names[each.rival],
            Judged(str(each.overall.verdict), each.overall.verdict),
            f"{each.callers + each.others:,} of {each.moments:,}",
            *map(change, (each.false_interruptions, each.missed, each.false_turns, each.overall)),
        ]
        for each in summary.comparisons
    ]
    columns = ["Moments marked", "False interruptions", "Caller missed", "False turns", "All, weighed"]
    yield Section(
        "Settled by ear",
        [
            Table([f"Against {names[0]}", "Verdict"], columns, rows),
            Paragraph(
                "Each figure is a change, so less is better. False interruptions are counted in every 100 replies, "
                "and the rest in every 100 of the caller's turns. A false turn is a sound between replies that was "
                f"taken for the caller. The verdict weighs a missed caller as {MISS_WEIGHT} false interruptions, and "
                "a false turn as half of one. The 95% intervals allow for the moments that you did not mark and for "
                f"other callers, {provenance.clustering(summary.clustered_by)}. A mistake that both set-ups make "
                "is not disputed, and so is not counted."
            ),
        ],
    )


def _measured(summary: DiagnosisSummary) -> Section:
    totals = summary.totals
    rows = [[name, *_cells(each)] for name, each in zip(setup_names(summary), summary.results, strict=True)]
    columns = [
        "Replies interrupted",
        "Open during replies",
        "Usual wait",
        "Long waits",
        "Voice not heard",
        "Open in all",
    ]
    added = [f" with {each.name} added" for each in summary.conditions if each.steps]
    return Section(
        "Measured",
        [
            Paragraph(
                f"{counted(totals.calls, 'call')}{''.join(added)}, {duration(totals.seconds)} in all. The set-ups "
                f"disagree at {counted(totals.disputed, 'moment')}, of which {totals.disputed_interruptions:,} would "
                "interrupt a reply. No figure here says who made a sound. Brackets hold 95% intervals."
            ),
            Table(["Set-up"], columns, rows),
            Bullets(
                [
                    "Replies interrupted: the agent would stop talking, rightly or not.",
                    "Open: the share of the time that is taken for the caller speaking.",
                    "Usual wait: before a reply, from when the first set-up hears the caller stop until this one "
                    f"ends the turn. A long wait is over {LONG_WAIT_S:g} s.",
                    "Voice not heard: between replies, a sound with a pitch stood out, and no turn began.",
                ]
            ),
        ],
    )


def _cells(setup: SetupFigures) -> list[Cell]:
    def cell(share: Share, kind: MomentKind | None = None) -> Cell:
        ends = f" ({interval(share.interval, form='.0f')})" if share.interval else ""
        return Judged(in_percent(share) + ends, None, moments(setup, kind) if kind and share.part else None)

    wait = setup.wait_p50_ms
    return [
        cell(setup.interrupted, MomentKind.INTERRUPTION),
        cell(setup.held_open, MomentKind.OPEN_OVER_AGENT),
        NONE if wait is None else Judged(f"{wait / 1000:.1f} s", None, moments(setup, MomentKind.WAIT)),
        cell(setup.long_waits, MomentKind.WAIT),
        cell(setup.unheard, MomentKind.UNHEARD),
        cell(setup.open),
    ]


def _suspected(summary: DiagnosisSummary) -> Iterator[Section]:
    if summary.findings:
        rows: list[list[Cell]] = [
            [
                CAUSES[each.cause].capitalize(),
                Judged(f"{each.calls:,}", None, Moments((CAUSE_MOMENTS[each.cause],))),
                out_of(each.figures.interrupted) if each.figures.interrupted.whole else NONE,
                out_of(each.figures.unheard),
            ]
            for each in summary.findings
        ]
        yield Section(
            "Suspected",
            [
                Table(["Cause"], ["Calls", "Replies interrupted", "Voice not heard"], rows),
                Paragraph(
                    f"The counts are for {setup_names(summary)[0]} in those calls. A cause is read from levels, "
                    "pitch, the agent's channel, and whether Silero takes a sound for speech. Nobody has listened."
                ),
            ],
        )
    kinds: dict[str, str] = {**{str(cause): words for cause, words in CAUSES.items()}, **_CHANNEL_FAULTS}
    lists = [
        f"With {words}: {_listed(names)}."
        for kind, words in kinds.items()
        if 0 < len(names := (summary.named_calls or {}).get(kind, [])) < summary.totals.calls
    ]
    if lists:
        yield Section("Which calls", [Bullets(lists)])


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f", and {more:,} more in diagnosis.json" if more > 0 else "")


def csv(summary: DiagnosisSummary) -> str:
    lines: list[dict[str, object]] = []
    for place, setup in enumerate(summary.results):
        names = {"backend": setup.backend, "vad": setup.vad, "endpointer": setup.endpointer}
        shares = {
            "interrupted": setup.interrupted,
            "heldOpen": setup.held_open,
            "open": setup.open,
            "unheard": setup.unheard,
            "longWaits": setup.long_waits,
        }
        for figure, share in shares.items():
            low, high = share.interval or (None, None)
            lines.append(
                {**names, "figure": figure, "value": share.value, "low": low, "high": high, "of": share.whole}
            )
        lines.append(
            {**names, "figure": "waitP50Ms", "value": setup.wait_p50_ms, "of": setup.long_waits.whole}
        )
        for settled in (each for each in summary.comparisons if each.rival == place):
            changes = {
                "falseInterruptions": settled.false_interruptions,
                "missed": settled.missed,
                "falseTurns": settled.false_turns,
                "overall": settled.overall,
            }
            for figure, change in changes.items():
                low, high = change.interval or (None, None)
                judged = {
                    "delta": change.delta,
                    "deltaLow": low,
                    "deltaHigh": high,
                    "verdict": change.verdict,
                }
                lines.append({**names, "figure": figure, **judged})
    return to_csv(_CSV_COLUMNS, lines)
