"""The gate on rows whose answers were worked out by hand, and on simulated ones. `-s` prints the rates."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from support import FIXTURES

from nulltest import InputError
from nulltest.report.gate.comment import MOST_ROWS, comment
from nulltest.report.gate.names import PublicNames
from nulltest.report.markdown import to_markdown
from nulltest.results.gate.decision import compare_sides
from nulltest.results.gate.margins import read_margins
from nulltest.results.gate.partners import read_pairing
from nulltest.results.gate.records import Arm, Families
from nulltest.results.gate.sides import Side
from nulltest.results.matrix.records import Detected, read_matrix_folder
from nulltest.results.turns.files import read_turns
from nulltest.scoring.frames import FrameCounts
from nulltest.scoring.turns import TurnScores

# Stored records fill in all that these tests do not set.
MATRIX_RUN, (MATRIX_ROW, *_) = read_matrix_folder(FIXTURES / "format-1/matrix")
TURNS = read_turns(FIXTURES / "format-1/turns")
FAULTS = (
    *("clipped_seconds", "cut_pauses", "cut_turns", "false_barge_ins", "false_starts", "held_open_seconds"),
    *("interrupted_replies", "missed_long", "missed_medium", "missed_short", "missed_turns", "unended_turns"),
)
WHOLES = (
    *("turns", "pauses", "endable_turns", "replies", "speech_seconds"),
    *("turns_short", "turns_medium", "turns_long"),
)


def side(run, arms, inputs):
    def engines(records, kind):
        ids = dict.fromkeys(getattr(arm, kind) for arm in arms if getattr(arm, kind))
        return [replace(records[0], id=name) for name in ids]

    conditions = [
        replace(run.conditions[0], name=name, speechless=name.startswith("silent"))
        for name in {row.condition for row in inputs}
    ]
    run = replace(
        run,
        config={"seed": 0, "margin": 1.0},
        conditions=conditions,
        backends=engines(run.backends, "backend"),
        recognizers=engines(run.recognizers, "stt"),
    )
    return Side(Path(), run, arms, {row.place: row for row in inputs})


def row(like, speaker, condition, **fields):
    name = str(speaker)
    return replace(like, id=name, speaker=name, recording=name, condition=condition, **fields)


def words(size=100, **backends):
    """Each backend has, for each condition, each speaker's errors."""
    faultless = replace(
        MATRIX_ROW, detectors={}, loop=False, seconds=30, wer_substitutions=0, wer_deletions=0
    )
    arms = {
        Arm(backend, stt="ears"): [
            row(
                faultless,
                speaker,
                name,
                wer_insertions=int(errors),
                wer_ref_words=0 if name == "silent" else size,
            )
            for name, column in cells.items()
            for speaker, errors in enumerate(column)
        ]
        for backend, cells in backends.items()
    }
    return side(MATRIX_RUN, arms, next(iter(arms.values())))


def turns(changes, count=20):
    """A stream of `count` faultless turns for each speaker, but for that speaker's changes."""
    faultless = TurnScores(
        **dict.fromkeys(FAULTS, 0),
        **dict.fromkeys(WHOLES, count),
        agent_seconds=60 * count,
        idle_seconds=600,
        held_over_agent_seconds=0,
        latencies_ms=[500] * count,
        onset_delays_ms=[80] * count,
    )
    like = TURNS.turns[0]
    rows = [
        row(like, speaker, "clean", scores=replace(faultless, **own)) for speaker, own in enumerate(changes)
    ]
    truths = [row(TURNS.truths[0], speaker, "clean") for speaker in range(len(rows))]
    return side(TURNS.run, {Arm("raw", like.vad, like.endpointer): rows}, truths)


def gate(old, new, *margins):
    return compare_sides(old, new, read_pairing(old, new, [], []), read_margins(margins))


def markdown(decision):
    return to_markdown(comment(decision, PublicNames(["clean"])))


def failures(decision):
    return {(each.figure, each.condition): each.failure for each in decision.results if each.failure}


def test_a_regression_worked_by_hand():
    old, new = words(raw={"clean": [10] * 5}), words(raw={"clean": [14, 16, 18, 20, 22]})
    (found,) = gate(old, new).results
    # Changes of 4 to 12 points have a standard error of √2. Counting noise is less: √40 in 500 words.
    reach = 2.776445 * math.sqrt(2) / 100
    assert (found.baseline, found.candidate, found.delta) == pytest.approx((0.1, 0.18, 0.08))
    assert found.delta_interval == pytest.approx([0.08 - reach, 0.08 + reach])
    assert "| **worse** | raw | all | WER % | 10.00 | 18.00 | +8.00 | +4.07 to +11.93 |" in markdown(
        gate(old, new)
    )
    assert [gate(old, new, margin).passed for margin in ("11.9", "12")] == [False, True]
    assert "worse, inside the margin" in markdown(gate(old, new, "12"))
    assert gate(new, old, "0.1").passed and gate(new, old).results[0].verdict == "better"


def test_only_figures_that_changed_share_the_error_rate():
    same, worse = {"clean": [10] * 5}, {"clean": [14, 16, 18, 20, 22]}
    result = gate(words(raw=same, a=same, b=same), words(raw=same, a=worse, b=worse))
    assert result.families == Families(pooled=2, cells=0)
    reach = stats.t.ppf(1 - 0.05 / 4, 4) * math.sqrt(2) / 100
    assert result.results[1].delta_interval == pytest.approx([0.08 - reach, 0.08 + reach])
    assert result.results[0].delta_interval[1] == pytest.approx(-math.log(0.025) / 500)


def test_a_condition_fails_although_the_pool_is_unchanged():
    old = words(raw={"clean": [20] * 10, "car": [20] * 10})
    result = gate(old, words(raw={"clean": [30] * 10, "car": [10] * 10}), "1")
    assert failures(result) == {("wer", "clean"): "regression"} and result.results[0].delta == 0


@pytest.mark.parametrize("speakers", [1, 4, 8])
@pytest.mark.parametrize("margins", [(), ("1",), ("0.001",)])
def test_an_unchanged_run_passes_at_any_size_and_margin(speakers, margins):
    for run in (words(7, raw={"clean": [3] * speakers}), turns([{"cut_turns": 1}] * speakers, 2)):
        result = gate(run, run, *margins)
        assert result.passed and "**Go ahead with this change.** No figure changed" in markdown(result)


def test_an_unchanged_figure_does_not_hold_back_a_change_to_another():
    old, new = (turns([{"latencies_ms": [wait] * 2}] * 5, 2) for wait in (500, 490))
    assert gate(old, new).passed


def test_a_dead_recognizer_fails_on_four_recordings():
    old, new = words(raw={"clean": [14] * 4}), words(raw={"clean": [100] * 4})
    for result in (gate(old, new), gate(old, new, "99")):
        assert failures(result) == {("wer", None): "not shown"} and result.margins_shown == {"wer": None}
        assert "can show no margin for a change in `wer`. That takes 5 recordings" in markdown(result)
    assert "The margin is 1 point for `wer` and `loops`." in markdown(gate(old, new))


def test_a_dead_detector_fails_on_four_streams():
    dead = {"missed_turns": 20, "latencies_ms": [None] * 20, "onset_delays_ms": [None] * 20}
    result = gate(turns([{}] * 4), turns([dead] * 4))
    assert not result.passed and failures(result)["missed", None] == "not shown"
    assert "20 ms for all delays; 2 points for the other shares" in markdown(result)


def test_a_failure_names_the_least_margin_that_passes():
    old, new = words(raw={"clean": [0] * 5}), words(raw={"clean": [0, 0, 0, 0, 90]})
    # A change of 18 points with a standard error of 18 ends at 18 + 2.776 * 18 = 67.98.
    assert failures(gate(old, new)) == {("wer", None): "not shown"}
    assert "can show for this change is `--no-worse-than wer=68`" in markdown(gate(old, new))
    assert [gate(old, new, margin).passed for margin in ("wer=67", "wer=68")] == [False, True]


def test_the_margins_that_a_failure_names_cover_every_figure_and_condition():
    cells = (
        words(raw={"clean": [20] * 10, "car": [20] * 10}),
        words(raw={"clean": [30] * 10, "car": [10] * 10}),
    )
    several = turns([{}] * 10), turns([{"latencies_ms": [540] * 20, "cut_turns": 5, "false_starts": 20}] * 10)
    for old, new in (cells, several):
        named = re.findall(r"--no-worse-than (\w+=[\d.]+)", markdown(gate(old, new)))
        assert gate(old, new, *named).passed and not gate(old, new, *named[1:]).passed


def test_a_candidate_that_was_processed_elsewhere_cannot_show_its_latency():
    old, new = turns([{}] * 10), turns([{}] * 10)
    new.run.backends[0].streamed = False
    assert not gate(old, new).passed and "its latency is unknown" in markdown(gate(old, new))
    assert gate(new, old).passed and "lack its own delay" in markdown(gate(new, old))


def test_a_margin_narrower_than_the_tie():
    old, new = (words(10_000, raw={"clean": [errors] * 10}) for errors in (0, 50))
    assert gate(old, new).results[0].verdict == "tie"
    assert failures(gate(old, new, "0.2")) == {("wer", None): "regression"}


def test_invented_words_are_counted_against_time():
    old, new = (words(10_000, raw={"clean": [5] * 10, "silent": [count] * 10}) for count in (1, 4))
    result = gate(old, new)
    assert failures(result) == {("inventedPerMinute", None): "regression"}
    found = result.results[-1]
    assert (found.baseline, found.candidate, found.delta) == (2, 8, 6)
    assert not gate(old, new, "50").passed and gate(old, new, "9/min").passed


@pytest.mark.filterwarnings("error")
def test_words_inserted_where_references_are_empty_count_against_the_rest():
    old, new = words(raw={"clean": [10, 0, 0, 0, 0, 0]}), words(raw={"clean": [10, 2, 2, 2, 2, 2]})
    for run in (old, new):
        for empty in run.arms[Arm("raw", stt="ears")][1:]:
            empty.wer_ref_words = 0
    (found,) = gate(old, new).results
    assert (found.baseline, found.candidate, found.of, found.failure) == (0.1, 0.2, 100, "not shown")


def test_a_detector_that_failed_on_a_clip_is_never_called_a_tie():
    old, new = words(raw={"clean": [0] * 8}), words(raw={"clean": [0] * 8})
    for run in (old, new):
        for clip in run.arms[Arm("raw", stt="ears")]:
            clip.detectors = {"rms": Detected.of(FrameCounts(90, 5, 10, 95))}
    assert [(each.figure, each.baseline, each.verdict) for each in gate(old, new).results[1:]] == [
        ("vadFalseAlarm", 0.05, "tie"),
        ("vadMiss", 0.1, "tie"),
    ]
    clip.detectors = {"rms": replace(Detected.of(None), reason="rms: hung")}
    result = gate(old, new)
    assert not result.passed and {each.cause for each in result.results[1:]} == {"failed clips"}


def test_each_turn_figure_has_a_margin_in_its_own_unit():
    old = turns([{}] * 10, 50)
    new = turns([{"latencies_ms": [540] * 50, "cut_turns": 5, "false_starts": 20}] * 10, 50)
    deltas = {each.figure: each.delta for each in gate(old, new).results if each.failure}
    latencies = dict.fromkeys(("latencyMeanMs", "latencyP50Ms", "latencyP90Ms"), 40)
    assert deltas == latencies | {"cutoffsPerTurn": 0.1, "falseStartsPerMinute": 2}
    assert {name for name, _ in failures(gate(old, new, "50ms", "3/min"))} == {"cutoffsPerTurn"}
    assert gate(old, new, "50ms", "3/min", "cutoffsPerTurn=16").passed
    assert {name for name, _ in failures(gate(old, new, "16", "3/min", "50ms", "latencyP90Ms=40"))} == {
        "latencyP90Ms"
    }


def test_turns_of_one_length_are_held_to_a_margin_only_if_named():
    old, new = (
        turns([{"turns_short": 1}] * 10),
        turns([{"turns_short": 1}] * 9 + [{"turns_short": 1, "missed_short": 1}]),
    )
    assert gate(old, new).passed
    assert failures(gate(old, new, "missedShort=2")) == {("missedShort", None): "not shown"}


def test_a_delay_that_one_run_never_has_is_not_shown():
    new = turns([{"onset_delays_ms": [None] * 20}] * 10)
    assert failures(gate(turns([{}] * 10), new, "2")) == {("onsetDelayMs", None): "not shown"}


@pytest.mark.parametrize(
    ("margins", "said"),
    [
        *(([text], "above zero") for text in ("0", "-1", "nan", "1e999", "2%", "1.2.3", "")),
        (["wre=1"], "Did you mean 'wer'"),
        (["wer=5ms"], "the unit of wer is points"),
        (["50ms"], "no figure that it fits"),
        (["1", "2 points"], "sets that margin too"),
    ],
)
def test_bad_margins(margins, said):
    run = words(raw={"clean": [1] * 5})
    with pytest.raises(InputError, match=said):
        gate(run, run, *margins)


def test_the_markdown_is_bounded_and_has_none_of_the_users_names():
    names = [f"@all <img src=x>|`[a](b) #{number}\n{'x' * 5000}{number}" for number in range(60)]
    old, new = (
        words(**{name: {"clean": [errors] * 5} for name in some})
        for errors, some in ((0, names), (90, names[:30]))
    )
    text = markdown(gate(old, new))
    assert text.startswith("## nulltest: failed\n\n**Do not ship this change.** It makes 30 figures worse")
    assert len(text) < 6000 and "And 10 more." in text and "And 22 more." in text
    assert not any(markup in text for markup in ("img", "@all", "[a]", "xxx"))
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert len(rows) == MOST_ROWS + 2 and {line.replace("\\|", "").count("|") for line in rows} == {9}


def is_worse(result):
    return "regression" in failures(result).values()


def rate(what, outcomes):
    share = np.mean(list(outcomes))
    print(f"\n{what}: {share:.1%}")
    return share


def simulated_words(points, trials, conditions=1, arms=1, spread=3.0, speakers=10, size=360):
    """`size` is a speaker's words. Each speaker's change has heavy tails, and each clip adds counting noise."""
    rng, size = np.random.default_rng(1), size // conditions

    def errors(change):
        return {str(name): rng.poisson(size * np.maximum(0.2 + change, 0)) for name in range(conditions)}

    for _ in range(trials):
        old = {f"arm{arm}": errors(np.zeros(speakers)) for arm in range(arms)}
        new = {
            arm: errors((points + spread * rng.standard_t(3, speakers) / math.sqrt(3)) / 100) for arm in old
        }
        yield words(size, **old), words(size, **new)


def test_a_change_with_no_effect_is_seldom_called_worse():
    found = (is_worse(gate(*pair)) for pair in simulated_words(0, 400, conditions=3, arms=2))
    assert rate("false alarms, WER", found) <= 0.05


def test_a_change_to_the_turns_with_no_effect_is_seldom_called_worse():
    rng = np.random.default_rng(1)

    def run():
        return turns(
            {part: rng.binomial(20, 0.2) for part in FAULTS}
            | {
                key: rng.normal(500 + rng.normal(0, 30), 60, 20).tolist()
                for key in ("latencies_ms", "onset_delays_ms")
            }
            for _ in range(10)
        )

    assert rate("false alarms, turns", (is_worse(gate(run(), run())) for _ in range(100))) <= 0.05


def test_a_loss_as_large_as_the_margin_seldom_passes_and_no_loss_mostly_does():
    at_margin = list(simulated_words(5, 600))
    assert (
        rate("5 points worse passes a margin of 5", (gate(*pair, "5").passed for pair in at_margin)) <= 0.04
    )
    assert rate("5 points worse passes by default", (gate(*pair).passed for pair in at_margin)) < 0.005
    assert (
        rate("no loss passes a margin of 5", (gate(*pair, "5").passed for pair in simulated_words(0, 200)))
        > 0.7
    )


def test_the_default_margin_of_wer_holds():
    def passes(points, trials, **corpus):
        return (gate(*pair).passed for pair in simulated_words(points, trials, **corpus))

    large = {"speakers": 40, "size": 1000, "spread": 1.0}
    assert rate("1 point worse passes by default, ten speakers", passes(1, 600)) <= 0.04
    assert rate("1 point worse passes by default, forty speakers", passes(1, 600, **large)) <= 0.04
    assert rate("no loss passes by default, ten speakers", passes(0, 200)) < 0.5
    assert rate("no loss passes by default, forty speakers", passes(0, 200, **large)) > 0.7


@pytest.mark.parametrize(("figure", "trials"), [("cutoffsPerTurn", 200), ("latencyMeanMs", 100)])
def test_the_default_margins_of_turns_hold(figure, trials):
    """Ten speakers of 50 turns, with 2 points more of them cut off, or 20 ms more latency."""
    rng = np.random.default_rng(1)

    def run(is_new):
        if figure == "cutoffsPerTurn":
            return turns(({"cut_turns": rng.binomial(50, 0.05 + 0.02 * is_new)} for _ in range(10)), 50)
        means = 500 + is_new * rng.normal(20, 10, 10)
        return turns(({"latencies_ms": rng.normal(mean, 30, 50).round(-1).tolist()} for mean in means), 50)

    found = (gate(run(False), run(True)).passed for _ in range(trials))
    assert rate(f"{figure} at its margin passes by default", found) <= 0.04


def test_a_loss_made_only_of_loops_passes_only_if_none_of_them_is_met():
    """Ten speakers in 18 conditions, with clips of 20 words. A loop of 200 on 0.5% of them is 5 points."""
    rng, faultless = np.random.default_rng(1), words(20, raw={str(name): [0] * 10 for name in range(18)})
    ((arm, rows),) = faultless.arms.items()
    outcomes = []
    for looped in rng.random((60, len(rows))) < 0.005:
        new = [
            replace(one, loop=True, wer_insertions=200, loop_errors=184) if loops else one
            for one, loops in zip(rows, looped, strict=True)
        ]
        outcomes.append(gate(faultless, side(MATRIX_RUN, {arm: new}, new), "5").passed)
        assert outcomes[-1] == (not looped.any())
    assert 0 < rate("5 points of rare loops pass a margin of 5", outcomes) < 0.6
