"""Loops from a transcript to a verdict: in the matrix, the turns' pipelines and the gate, and in stored runs."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from plain_reports import answer, read_summary, render, write_copy
from support import FIXTURES, ROOT, arm, cli

from nulltest import compare_runs, count_errors

STORED = FIXTURES / "format-1"


def distinct(count, letter):
    return " ".join(f"{letter}{'bcdfghjklm'[at % 10]}{'x' * (at // 10)}o" for at in range(count))


SAID, TALKER, LOOP = distinct(100, "w"), distinct(400, "t"), " again" * 200
HALF = distinct(50, "w")


def as_first_released(row, index, heard):
    """Those rows flag a loop and do not measure it. They flagged any eleven of a word among ten insertions."""
    counts = count_errors(SAID, heard)
    return row | {
        **dict.fromkeys(("id", "speaker", "recording"), f"{index:02}"),
        "reference": SAID,
        "hypothesis": heard,
        "wer": counts.wer,
        "werSubstitutions": counts.substitutions,
        "werDeletions": counts.deletions,
        "werInsertions": counts.insertions,
        "werRefWords": counts.ref_words,
        "loop": " again" * 11 in heard,
    }


def store(name, raw, wiener):
    folder = Path(shutil.copytree(STORED / "matrix", name))
    run = json.loads((folder / "run.json").read_text())
    like = {
        row["backend"]: row for row in map(json.loads, (folder / "utterances.jsonl").read_text().splitlines())
    }
    rows = [
        as_first_released(like[backend], index, heard) | {"condition": run["conditions"][0]["name"]}
        for backend, texts in (("raw", raw), ("wiener", wiener))
        for index, heard in enumerate(texts)
    ]
    (folder / "run.json").write_text(
        json.dumps(run | {"rows": len(rows), "conditions": run["conditions"][:1]})
    )
    (folder / "utterances.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def without_text(folder):
    """As the first releases' counts-only baselines are."""
    path = folder / "utterances.jsonl"
    rows = (
        row | {"reference": "", "hypothesis": ""} for row in map(json.loads, path.read_text().splitlines())
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def test_a_stored_loop_is_measured_from_its_text_and_the_talker_beside_it_counts():
    summary = read_summary(store("run", [SAID] * 20, [f"{TALKER} {SAID}{LOOP}", *[SAID] * 19]))
    found = arm(summary, "wiener")
    assert (found["wer"], found["werInsertions"], found["loops"]) == (600 / 2000, 600, 1)
    assert found["judgedWer"] == found["werDelta"] == 416 / 2000
    assert "stops each loop after 15 words." in answer(summary).points[-1]


def test_an_arm_that_loops_more_is_not_better_however_many_words_it_saves():
    summary = read_summary(store("run", [HALF] * 20, [SAID + LOOP] * 10 + [SAID] * 10))
    found = arm(summary, "wiener")
    assert found["werDeltaInterval"][1] < -0.3 and (found["verdict"], found["cause"]) == (
        "cannot tell",
        "more loops",
    )
    assert (found["loopChange"]["delta"], found["loopChange"]["verdict"]) == (0.5, "worse")
    headline, points = answer(summary)
    assert "Keep raw audio. This run shows that the recognizer gets stuck" in headline
    assert any("loops more." in point and "on 50.0 more clips in 100" in point for point in points)
    assert "| Wiener (ours) | All | worse | 10 | 50.0 | +50.0 |" in render(summary, "md")
    line = list(csv.DictReader(io.StringIO(render(summary, "csv"))))[1]
    assert (line["wer"], line["judgedWer"], line["loopVerdict"]) == ("1.0", "0.08", "worse")


def test_a_pipeline_is_judged_alike():
    folder = Path(shutil.copytree(STORED / "turns", "turns"))
    path = folder / "pipelines.jsonl"
    rows = list(map(json.loads, path.read_text().splitlines()))
    for row in rows:
        clip = {key: row[key] for key in ("id", "speaker", "recording")}
        row |= as_first_released(row, 0, SAID + LOOP * (row["pipeline"] == "split")) | clip
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    split = next(cell for cell in read_summary(folder)["pipelines"] if cell["pipeline"] == "split")
    assert (split["wer"], split["judgedWer"], split["werDelta"]) == (2, 0.16, 0.16)
    assert split["loopChange"]["delta"] == split["againstEnhanced"]["loopChange"]["delta"] == 1
    assert "| 200.0 (judged 16.0) | +16.0 |" in render(read_summary(folder), "md")
    lines = csv.DictReader(io.StringIO(render(read_summary(folder), "csv")))
    values = {line["figure"]: line["value"] for line in lines if line["pipeline"] == "split"}
    assert values == {"wer": "2.0", "judgedWer": "0.16", "loops": "1.0"}


def changes(old, new, **options):
    found = compare_runs(old, new, **options)
    return {each["figure"]: each for each in found["results"] if each["changed"]}, found["passed"]


def test_the_gate_catches_a_loss_made_only_of_loops():
    old = store("old", [SAID] * 30, [SAID] * 30)
    new = store("new", [SAID] * 30, [SAID + LOOP] * 8 + [SAID] * 22)
    found, passed = changes(old, new, no_worse_than=50)
    assert not passed and (found["wer"]["failure"], found["loops"]["failure"]) == (None, "regression")
    assert (found["wer"]["candidate"], found["wer"]["judged"]) == (1600 / 3000, [0, 128 / 3000])
    assert changes(old, new, no_worse_than=[50, "loops=50"])[1] and changes(new, old)[1]
    assert changes(old, old, no_worse_than="loops=2") == ({}, True)
    comment = cli("compare", old, new, "--no-worse-than", 50).stdout
    assert (
        "**Do not ship this change.**" in comment
        and "itself (with wiener), which rose from 0.00% to 26.67%" in comment
    )


def test_a_run_equals_its_own_baseline_whether_or_not_that_measured_its_loops():
    texts = [SAID] * 10, [f"{TALKER} {SAID}{LOOP}", SAID + " again" * 12, *[SAID] * 8]
    run, unmeasured = store("run", *texts), without_text(store("unmeasured", *texts))
    write_copy([run], Path("measured"), as_baseline=True)
    assert arm(read_summary(Path("measured")), "wiener")["judgedWer"] == (416 + 12) / 1000
    assert changes("measured", run) == changes(unmeasured, run) == changes(run, unmeasured) == ({}, True)
    assert len(write_copy([unmeasured, run], Path("merged"))["backends"]) == 2


def test_by_counts_alone_a_loop_does_not_wipe_out_a_talkers_words():
    heard = f"{TALKER} {SAID}"
    summary = read_summary(without_text(store("run", [heard] * 10, [heard + LOOP, *[heard] * 9])))
    assert arm(summary, "wiener")["werDelta"] == 15 / 1000
    assert "as far as these stored counts tell" in answer(summary).points[-1]


def test_the_headline_run_is_decided_from_its_counts():
    summary = read_summary(ROOT / "results/headline")
    assert arm(summary, "raw")["wer"] == pytest.approx((2370 + 791 + 1254) / 21_240)
    assert [arm(summary, name)["verdict"] for name in ("gtcrn", "adaptive")] == ["worse", "tie"]
    assert render(summary, "md") == (ROOT / "results/headline/report.md").read_text()
