"""What the turn report advises, and its table by condition, on calls worked out by hand."""

import csv
import io
import re

import pytest
from hand_timelines import scored, timeline
from msgspec.structs import replace
from support import FIXTURES

from nulltest.report.render import answer, render
from nulltest.report.terminal import plain
from nulltest.results.plain import from_plain, to_plain
from nulltest.results.sharing import shared
from nulltest.results.turns.files import StoredTurns, read_turns
from nulltest.results.turns.rows import TurnRow
from nulltest.results.turns.summary import TurnSummary, summarize

# Ten turns of 2 s, each after a reply of 3 s.
TURNS = [(start + 5, start + 7) for start in range(0, 100, 10)]
REPLIES = [(start + 1, start + 4) for start in range(0, 100, 10)]
CALL = timeline(*([turn] for turn in TURNS), agent=REPLIES, seconds=110)
RIGHT, HELD_OPEN, DEAF = (scored(CALL, high) for high in (TURNS, [(0, 110)], []))
MISSES_TWO, LATE = scored(CALL, TURNS[2:]), scored(CALL, [(start, end + 0.3) for start, end in TURNS])


def study(callers=12, trained_on=None, corpus="calls", **detectors):
    """Each detector has its scores on the quiet line and behind a voice. An enhancer's name goes before a _."""
    stored = read_turns(FIXTURES / "format-1/turns")
    (clean,), (first,) = stored.run.conditions, stored.run.detectors
    conditions = [clean, replace(clean, name="voice", steps=[{"competing": {"snr_db": 12}}])]
    setups = {tuple(f"raw_{name}".split("_")[-2:]): scores for name, scores in detectors.items()}
    named = dict.fromkeys(vad for _, vad in setups)
    run = replace(
        stored.run,
        corpus=replace(stored.run.corpus, name=corpus, composed=False),
        conditions=conditions,
        detectors=[replace(first, id=vad, label=vad.title(), trained_on=trained_on) for vad in named],
    )
    truths, rows = [], []
    for caller in map(str, range(callers)):
        for index, condition in enumerate(conditions):
            place = {"id": caller, "speaker": caller, "recording": caller, "condition": condition.name}
            truths.append(replace(stored.truths[0], **place))
            for (backend, vad), scores in setups.items():
                setup = {"backend": backend, "vad": vad, "endpointer": "livekit"}
                rows.append(TurnRow(**place, **setup, status="ok", reason=None, scores=scores[index]))
    return summarize(StoredTurns(run, truths, rows, []), None)


def said(summary):
    headline, points = answer(summary)
    return headline, "\n".join(map(plain, points))


def line(summary, start):
    (found,) = (each for each in render(summary, "md").splitlines() if each.startswith(f"| {start} |"))
    return [cell.strip() for cell in found.split("|")[3:-1]]


def test_a_cure_is_advised_with_its_gain_and_what_it_costs():
    summary = study(old=(RIGHT, HELD_OPEN), new=(LATE, LATE))
    headline, points = said(summary)
    # Behind the voice, each of ten turns and ten replies was a fault: 20 in the 20 turns of both conditions.
    assert headline.startswith("Switch from Old to New. It made 100 fewer faults for every 100 turns")
    assert "misses" not in headline and "interrupted replies fall from 50% to 0%" in points
    assert "What gets worse: the wait to end a turn on your calls as recorded." in points
    assert "Still worse than Old is on your calls as recorded: the wait to end a turn in voice." in points
    assert line(summary, "voice | New")[5] == "▲ 800 (+300 to +300)"


def test_a_held_open_detector_gets_no_credit_for_missing_nothing():
    summary = study(old=(MISSES_TWO, HELD_OPEN), new=(MISSES_TWO, MISSES_TWO))
    assert line(summary, "voice | Old")[:4] == ["100.0", "100.0", "0.0 (held open)", "0.0 (held open)"]
    old, new = (cell.against_quiet["missed"] for cell in summary.results if cell.condition == "voice")
    assert (old.delta, old.verdict, new.delta) == (-0.2, "cannot tell", 0)


def test_a_set_up_that_misses_more_turns_is_never_advised_without_saying_so():
    summary = study(old=(RIGHT, HELD_OPEN), new=(RIGHT, MISSES_TWO))
    assert "But it misses more of the caller's turns in voice: up to 20% against 0%." in said(summary)[0]
    assert line(summary, "voice | New")[2].startswith("▲ 20.0 (+")


def test_missed_short_answers_are_named_where_no_more_turns_are_missed_in_all():
    short = [(start, start + 0.25) for start, _ in TURNS[:5]]
    call = timeline(*([turn] for turn in [*short, *TURNS[5:]]), agent=REPLIES, seconds=110)
    stopping = [(start + 0.5, end) for start, end in REPLIES]
    old, new = scored(call, sorted([*short, *TURNS[8:], *stopping])), scored(call, [*short[2:], *TURNS[5:]])
    headline, points = said(study(30, old=(old, old), new=(new, new)))
    assert re.search(r"misses more of the caller's short answers .*: up to 40% against 0%", headline)
    assert "What gets worse: missed short answers" in points


def test_a_switch_to_a_detector_that_was_trained_on_the_test_says_so_in_the_headline():
    for corpus, is_doubted in (("LibriSpeech dev-clean", True), ("calls", False)):
        summary = study(12, "LibriSpeech dev-clean", corpus, old=(RIGHT, HELD_OPEN), new=(RIGHT, RIGHT))
        assert ("First check that on your own calls" in said(summary)[0]) == is_doubted


def test_a_deaf_detector_interrupts_nothing_and_is_not_advised():
    headline, _ = said(study(old=(RIGHT, HELD_OPEN), new=(RIGHT, DEAF)))
    assert headline.startswith("Keep Old. New made 50 fewer faults") and "missed more" in headline
    assert headline.endswith("Old interrupts 100% of the agent's replies in voice.")


@pytest.mark.parametrize(
    ("callers", "new", "doubt"),
    [(4, RIGHT, "it takes 5 recordings to be sure"), (6, HELD_OPEN, "too small to tell them apart")],
)
def test_nothing_is_advised_on_too_little_evidence(callers, new, doubt):
    headline, points = said(study(callers, old=(RIGHT, HELD_OPEN), new=(RIGHT, new)))
    assert headline.startswith("Keep Old for now.") and doubt in headline and "--vad caller" in points


def test_an_enhancer_is_advised_only_if_it_adds_something():
    cure, stuck = (RIGHT, RIGHT), (RIGHT, HELD_OPEN)
    assert "to New." in said(study(old=stuck, wiener_old=cure, new=cure, wiener_new=cure))[0]
    summary = study(old=stuck, wiener_old=stuck, new=stuck, wiener_new=cure)
    assert re.match(r"Switch from Old to Wiener.* before New\.", said(summary)[0])
    assert to_plain(summary.families) == {
        "pooled": 2,
        "cells": 4,
        "baselinePooled": 3,
        "baselineCells": 6,
        "quietCells": 4,
    }


def test_more_set_ups_widen_each_interval():
    def width(**others):
        summary = study(old=(RIGHT, HELD_OPEN), new=(RIGHT, RIGHT), **others)
        low, high = summary.results[1].against_baseline["neverEnds"].delta_interval
        return high - low

    assert width(third=(RIGHT, RIGHT)) > width()


def test_the_csv_and_a_private_page_have_every_comparison():
    summary = study(old=(RIGHT, HELD_OPEN), new=(RIGHT, MISSES_TWO))
    rows = csv.DictReader(io.StringIO(render(summary, "csv")))
    (row,) = (
        row for row in rows if (row["condition"], row["vad"], row["figure"]) == ("voice", "new", "missed")
    )
    assert (row["verdict"], row["baselineVerdict"], row["quietDelta"]) == ("", "worse", "0.2")
    assert from_plain(TurnSummary, shared(to_plain(summary))).results == summary.results
    assert not re.search(r"\bgate\b", render(summary, "md"))


@pytest.mark.parametrize(
    ("corpus", "name", "note"),
    [
        ("LibriSpeech dev-clean", "Old ⚠", "Trained on the part of LibriSpeech that this test uses"),
        ("LibriSpeech train-clean-5", "Old", "another part of LibriSpeech, with other speakers"),
        ("LibriSpeech", "Old ⚠", "May overlap LibriSpeech itself"),
    ],
)
def test_training_data_is_flagged_only_where_it_may_be_in_the_test(corpus, name, note):
    summary = study(5, "LibriSpeech dev-clean and FLEURS", corpus, old=(RIGHT, RIGHT))
    assert line(summary, f"clean | {name}") and note in render(summary, "md")
    assert ("may flatter" in said(summary)[1]) == ("⚠" in name)
