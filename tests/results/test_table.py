"""The frozen suite, and runs that join one table."""

import gzip
import json
import platform
import shutil
from pathlib import Path

import pytest
from plain_reports import read_summary, render, write_copy
from support import FAULTS, FIXTURES, OFFLINE, ROOT, arm, cli, rows_of

from nulltest import InputError, compare_runs, run_matrix
from nulltest.engines.registry import built_in_enhancers
from nulltest.results.stored import read_matrix
from nulltest.results.training_overlap import overlaps
from nulltest.run.forecast import Forecast
from nulltest.studies.config import MatrixConfig, read_settings
from nulltest.studies.material import open_corpus, open_sounds
from nulltest.studies.matrix.work import Work

QUICK = OFFLINE | {"clips": 2, "conditions": "noise_snr5", "stt": f"{FAULTS}:Loudness", "jobs": 1}
HALVES, PUBLISHED = f"{FAULTS}:Sound", ROOT / "results/v1"


def test_suite_v1_is_frozen_and_is_the_standard_matrix(standard, whisper, monkeypatch):
    monkeypatch.setattr(Work, "rows", lambda *_: [])
    monkeypatch.setattr(Work, "forecast", lambda work, _: Forecast(work.session))
    monkeypatch.setattr("nulltest.studies.matrix.study.check_inputs", lambda *_: None)
    frozen = {"name": "v1", "sha256": "4f93b7995546b297563eec58cc658e494044a12c43ed0ee693008d6c53712497"}
    assert run_matrix(suite="V1", backends="raw")["suite"] == frozen
    assert run_matrix(backends="raw", speakers=10, normalizer="english-1")["suite"] == frozen
    with pytest.raises(InputError, match="--speakers: suite v1 fixes this"):
        run_matrix(suite="v1", speakers=30)
    monkeypatch.setattr("nulltest.data.standard.STANDARD_LEVEL_DBFS", -25.0)
    with pytest.raises(InputError, match="--suite v1: here its data, conditions and models hash to"):
        run_matrix(suite="v1", backends="raw")


def test_the_published_table_follows_from_its_counts_and_has_every_built_in():
    summary = read_summary(PUBLISHED)
    assert summary["suite"]["name"] == "v1" and render(summary, "md") == (PUBLISHED / "report.md").read_text()
    assert sorted(backend["id"] for backend in summary["backends"]) == sorted(["raw", *built_in_enhancers()])


def test_merged_runs_give_what_one_run_of_all_gives():
    together = run_matrix(**QUICK, backends=["wiener", HALVES], out="both")
    run_matrix(**QUICK, backends="wiener", out="a")
    run_matrix(**QUICK, backends=[HALVES, "wiener"], out="b")
    assert cli("report", "a", "--out", "published", "--counts-only").returncode == 0
    packed = gzip.decompress(Path("published/utterances.jsonl.gz").read_bytes()).decode()
    assert "the level" not in packed and rows_of("a")[0]["reference"] not in packed
    merged = json.loads(cli("report", "published", "b", "--format", "json").stdout)
    assert all(merged[key] == together[key] for key in ("pooled", "cells", "families", "suite", "warnings"))
    with pytest.raises(InputError, match="--normalizer: needs every transcript"):
        read_summary(Path("published"), normalizer="whisper")


def test_a_run_from_another_machine_is_judged_against_its_own_raw():
    run_matrix(**QUICK, backends="wiener", out="a")
    run_matrix(**QUICK, backends=HALVES, out="b")
    worse = [row | {"werInsertions": row["werInsertions"] + 5} for row in rows_of("b")]
    Path("b/utterances.jsonl").write_text("\n".join(map(json.dumps, worse)))
    Path("b/run.json").write_text(
        json.dumps(json.loads(Path("b/run.json").read_text()) | {"hardware": "Other"})
    )
    alone, merged = (
        read_summary(Path("b")),
        write_copy([Path("a"), Path("b")], Path("c")),
    )
    assert arm(merged, "sound")["werDelta"] == arm(alone, "sound")["werDelta"]
    assert arm(merged, "sound")["wer"] - arm(merged, "raw")["wer"] > arm(merged, "sound")["werDelta"] + 0.1
    assert arm(merged, "sound")["ownRawWer"] == arm(alone, "raw")["wer"]
    assert f"its own run's raw: {arm(alone, 'raw')['wer']:.1%}" in render(merged, "md")
    assert "other raw transcripts" in merged["warnings"][0] and "sound ran on other hardware" in render(
        merged, "md"
    )
    assert read_summary(Path("c"), Path("b"))["pooled"] == merged["pooled"]


def test_a_rerun_stands_beside_the_first_and_a_blocked_row_is_filled():
    Path("w.yaml").write_text("base: wiener\nid: wiener\nsettings: {floor_db: -3}")
    Path("q.yaml").write_text("base: wiener\nid: quail-l")
    run_matrix(**QUICK, backends=["wiener", "quail-l"], out="a")
    run_matrix(**QUICK, backends=["w.yaml", "q.yaml"], out="gentle")
    backends = read_summary(Path("a"), Path("gentle"))["backends"]
    assert [(each["id"], each["status"]) for each in backends[1:]] == [
        ("wiener", "ok"),
        ("quail-l", "ok"),
        ("wiener (2)", "ok"),
    ]
    assert backends[-1]["label"] == "wiener (gentle)"


def test_runs_of_different_tests_are_refused():
    run_matrix(**QUICK, backends="raw", out="a")
    run_matrix(**QUICK | {"conditions": "noise_snr0"}, backends="raw", out="b")
    with pytest.raises(InputError, match="a and b are not runs of one test: they differ in their conditions"):
        read_summary(Path("a"), Path("b"))


def test_another_baseline_is_compared_as_well_as_raw():
    plain = run_matrix(**QUICK, backends=["wiener", HALVES])
    against = read_summary(Path("out"), baseline="wiener")
    assert arm(against, "sound")["werDelta"] == pytest.approx(
        arm(plain, "sound")["wer"] - arm(plain, "wiener")["wer"]
    )
    for name in ("sound", "wiener"):
        assert arm(against, name)["againstRaw"].items() <= arm(plain, name).items()
    assert run_matrix(**QUICK, backends=HALVES, baseline="Wiener")["pooled"][1] == against["pooled"][2]
    assert "Against raw:" in render(against, "md")


@pytest.mark.parametrize(
    ("trained_on", "tested", "found"),
    [
        ("LibriTTS and WHAM!", ["LibriSpeech dev-clean", "ESC-50"], [("LibriSpeech", None)]),
        (
            "DNS Challenge 1",
            ["LibriSpeech dev-clean", "Aachen Impulse Response database"],
            [("LibriSpeech", "LibriVox")],
        ),
        ("VoiceBank-DEMAND", ["LibriSpeech dev-clean", "ESC-50"], []),
        ("Fisher, CallHome", ["callhome.csv"], [("callhome.csv", None)]),
        ("Our calls, with noise", ["calls", "noise"], []),
        (None, ["ESC-50"], []),
    ],
)
def test_training_overlap(trained_on, tested, found):
    assert [(each.data, each.via) for each in overlaps(trained_on, tested)] == found


@pytest.mark.skipif(platform.machine() != "x86_64", reason="The table was made on x86-64.")
def test_the_published_tables_inputs_are_made_again_bit_for_bit(standard):
    settings = read_settings(MatrixConfig, None, {"speakers": 2, "clips": 1})
    published = {row.place: row.input_sha256 for row in read_matrix([PUBLISHED], {})[1]}
    sounds = open_sounds(settings)
    for condition in settings.conditions(["clean", "noise_snr5", "babble_snr5", "competing_snr0"]):
        for clip in open_corpus(settings).clips:
            made = condition.apply(clip, sounds, settings.values.seed).audio
            assert made.digest() == published[clip.id, condition.name]


@pytest.mark.parametrize(
    ("study", "name"),
    [
        ("matrix", "utterances.jsonl"),
        ("vad", "files.jsonl"),
        ("turns", "conversations.jsonl"),
        ("turns", "turns.jsonl"),
        ("turns", "pipelines.jsonl"),
    ],
)
def test_a_row_that_stands_twice_is_noticed(study, name):
    copy = Path(shutil.copytree(FIXTURES / "format-1" / study, "copy"))
    first, _, *rest = (copy / name).read_text().splitlines(keepends=True)
    (copy / name).write_text("".join([first, first, *rest]))
    with pytest.raises(InputError, match=f"{name}: rows 1 and 2 are both of"):
        read_summary(copy)
    if study != "vad":
        with pytest.raises(InputError, match="rows 1 and 2"):
            compare_runs(copy, copy)
