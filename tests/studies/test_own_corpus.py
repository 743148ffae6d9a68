"""Runs on a user's corpus, with recognizers whose words are known."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace
from plain_reports import answer, render
from support import DEMO, arm, cli, corpus_at, make_calls, mirrored, rows_of

from nulltest import InputError, run_matrix
from nulltest.data.synthetic import demo_corpus
from nulltest.report.terminal import plain
from nulltest.results.matrix.records import read_matrix_folder
from nulltest.results.matrix.reference_warnings import in_rows

TEN = "one two three four five six seven eight nine ten"
ENGINES = f"""
class Half:
    id, sample_rate, block_size, algorithmic_latency_ms, delay_samples = "half", 8000, 80, 0, 0
    def reset(self): pass
    def process(self, block): return block / 2

class Mute(Half):
    id = "mute"
    def process(self, block): return block * 0

class Far(Half):
    id = "far"
    def process(self, block, far_end): return far_end

class LikesLoud:
    id, sample_rate = "loud", 8000
    def transcribe(self, samples): return "{TEN}" if samples.max() > 0.3 else "{TEN[:18]}"

class LikesQuiet(LikesLoud):
    id = "quiet"
    def transcribe(self, samples): return super().transcribe(0.6 - abs(samples[samples.argmax() :][:1]))

class Peak(LikesLoud):
    def __init__(self, language): self.language = language
    def transcribe(self, samples): return f"{{self.language}} {{samples.max():.1f}}"
"""
OPTIONS = {"corpus": "c", "backends": "my.py:Half", "stt": "my.py:LikesLoud", "vad": "rms"}


@pytest.fixture(autouse=True)
def _engines():
    Path("my.py").write_text(ENGINES)


def tones(texts, **columns):
    """Six-second clips that peak at 0.4."""
    Path("c").mkdir()
    rows = [["audio", "text", *columns]]
    for index, text in enumerate(texts):
        soundfile.write(f"c/{index}.wav", 0.4 * np.sin(np.arange(48_000) / (3 + index)), 8000)
        rows.append([f"{index}.wav", text, *(values[index] for values in columns.values())])
    with Path("c/t.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def said(summary):
    headline, points = answer(summary)
    return " ".join([headline, *map(plain, points)])


def test_recognizers_that_contradict_each_other():
    tones([f"{TEN} more"] * 6)
    summary = run_matrix(**OPTIONS | {"stt": ["my.py:LikesLoud", "my.py:LikesQuiet"]})
    assert said(summary).startswith("The choice depends on the recognizer")
    assert "contradict each other on half: worse with loud; better with quiet" in said(summary)
    assert "| All | half | worse | better |" in render(summary, "md")


def test_a_column_groups_the_report_in_the_run_or_afterwards():
    tones([TEN] * 5 + [TEN[:18]] * 5, Carrier=["=A|b"] * 5 + ["zed", "Zed", "ZED", "zed", "zed"])
    summary = run_matrix(**OPTIONS, group_by="carrier")
    found = [(cell["value"], cell["wer"], cell["verdict"]) for cell in summary["groups"]]
    assert found == [("=A|b", 0, None), ("ZED", 1.5, None), ("=A|b", 0.6, "worse"), ("ZED", 0, "better")]
    assert "In carrier ZED alone, half beat raw" in said(summary) and "| =A\\|b | 50 |" in render(
        summary, "md"
    )
    assert "'=A|b" in [row["value"] for row in csv.DictReader(io.StringIO(render(summary, "csv")))]
    run_matrix(**OPTIONS)
    again = json.loads(cli("report", "out", "--group-by", "Carrier", "--format", "json").stdout)
    assert again["groups"] == summary["groups"]
    assert "Did you mean 'carrier'" in cli("report", "out", "--group-by", "carier").stderr


def test_a_report_scores_again_as_a_run_would():
    tones([f"um {TEN}"] * 5)
    run_matrix(**OPTIONS)
    stored = Path("out/benchmark.json").read_text()
    again = json.loads(
        cli("report", "out", "--normalizer", "Whisper", "--baseline", "half", "--format", "json").stdout
    )
    direct = run_matrix(**OPTIONS, normalizer="whisper", baseline="half", out="direct")
    assert again["pooled"] == direct["pooled"] != json.loads(stored)["pooled"]
    assert Path("out/benchmark.json").read_text() == stored


def test_invented_words_a_minute():
    tones([TEN] * 5)
    summary = run_matrix(**OPTIONS, conditions="no_speech", noise=DEMO / "noise")
    heard = sum(len(row["hypothesis"].split()) for row in rows_of("out") if row["backend"] == "raw")
    assert (arm(summary, "raw")["inventedPerMinute"], arm(summary, "raw")["wer"]) == (
        pytest.approx(2 * heard),
        None,
    )
    assert f"{2 * heard}.0 invented words a minute" in said(summary) and "## Invented words" in render(
        summary, "md"
    )


def test_without_transcripts_there_is_a_ranking_and_no_verdict():
    tones([""] * 6)
    soundfile.write("c/0.wav", np.zeros(48_000), 8000)
    summary = run_matrix(**OPTIONS | {"backends": "my.py:Mute"})
    found = summary["disagreement"]
    assert said(summary).startswith("No verdict") and not any(cell["verdict"] for cell in summary["cells"])
    assert (found["backends"][0]["wordEdits"], found["backends"][0]["speechLostSeconds"]) == (
        30,
        pytest.approx(30, abs=0.2),
    )
    assert found["clips"][-1]["id"] == "0" and found["clips"][-1]["score"] == 0
    assert found["clips"][0]["passages"] == [{"baseline": TEN[19:], "backend": ""}]


def test_drafts_are_marked_read_back_and_never_written_over():
    tones(["", "", "done"])
    soundfile.write("c/0.wav", np.zeros(48_000), 8000)
    label = ("data", "label", "c", "--stt", "my.py:LikesLoud", "--backend", "my.py:Mute", "--vad", "rms")
    assert cli(*label, "--top", 1).returncode == 0
    assert sorted(file.name for file in Path("drafts").iterdir()) == ["1.labels.txt", "1.txt", "order.md"]
    draft = corpus_at("c", labels=Path("drafts")).clips[1]
    assert (draft.reference, draft.drafted_by) == (TEN, "loud") and "model-labelled" in draft.labels.source
    Path("drafts/1.txt").write_text("corrected")
    assert "Already there, and kept: 2" in cli(*label).stdout
    clips = corpus_at("c", labels=Path("drafts")).clips
    assert [(clip.reference, clip.drafted_by) for clip in clips] == [
        (TEN[:18], "loud"),
        ("corrected", None),
        ("done", None),
    ]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (TEN, "look machine-made"),
        (f"{TEN} {TEN}", "seem to hold the other channel's words"),
        ("One, two, three, for five six seven eight nine tin.", None),
    ],
)
def test_references_that_would_mislead(text, warning):
    tones([text] * 5)
    warnings = run_matrix(**OPTIONS, channel=0)["warnings"]
    assert [warning in each for each in warnings] == [True] * bool(warning)


def test_words_that_one_arm_heard_are_not_the_other_channels():
    tones([f"{TEN} {TEN}"] * 5)
    run_matrix(**OPTIONS | {"backends": "wiener"}, channel=0)
    run, rows = read_matrix_folder(Path("out"))
    whole = [replace(row, wer_deletions=0) if row.backend == "wiener" else row for row in rows]
    assert "other channel's words" in in_rows(run, rows)[0] and in_rows(run, whole) == []


def test_an_enhancer_gets_the_agents_channel_and_a_recognizer_the_language():
    Path("c").mkdir()
    tone = np.sin(np.arange(8000) / 3)
    soundfile.write("c/a.wav", np.column_stack([0.7 * tone, 0.2 * tone]), 8000)
    run_matrix(**OPTIONS | {"backends": "my.py:Far", "stt": "my.py:Peak"}, agent_channel=0, language="PT_br")
    assert [row["hypothesis"] for row in rows_of("out")] == ["pt-BR 0.2", "pt-BR 0.7"]


def test_check_prints_the_facts_and_every_problem_at_once():
    make_calls(demo_corpus().clips[:3], "c")
    Path("c/call 0.txt").write_text(TEN)
    good = cli("data", "check", "c", "--channel", 0)
    assert good.returncode == 0 and all(
        fact in good.stdout for fact in ("8,000 Hz (3)", "10 in 1 transcribed", "dBFS")
    )
    Path("c/empty.wav").touch()
    Path("c/text.mp3").write_text("not audio")
    soundfile.write("c/nan.wav", np.full(800, np.nan), 8000, "FLOAT")
    for command, status in (
        (("data", "check", "c"), 1),
        (("run", "--corpus", "c", "--stt", "my.py:Peak"), 2),
    ):
        done = cli(*command)
        told = done.stdout + done.stderr
        assert done.returncode == status and "6 problems" in told
        assert all(name in told for name in ("empty.wav", "text.mp3", "nan.wav", "--channel"))


@pytest.mark.parametrize("stt", ["faster-whisper:base.en", "faster-whisper:tiny.en", "wav2vec2"])
def test_an_english_only_model_with_another_language_is_an_error(stt):
    tones([TEN])
    with pytest.raises(InputError, match="English-only"):
        run_matrix(**OPTIONS | {"stt": stt}, language="de")


@pytest.mark.parametrize(
    ("language", "rate"), [("de", "word error rate (WER)"), ("zh", "character error rate (CER)")]
)
def test_multilingual_whisper_on_real_speech(language, rate):
    corpus = mirrored(f"data/multilingual/{language}")
    summary = run_matrix(corpus=corpus, language=language, speakers=3, backends="raw", vad="rms")
    assert arm(summary, "raw")["wer"] < 0.35 and rate in said(summary)


def test_the_narrowband_experiment_stays_at_8_khz(standard, service):
    summary = run_matrix(
        experiment="narrowband", speakers=1, backends=["resample-only", "wiener:8k"], stt="openai"
    )
    assert len(summary["conditions"]) == 6 and not summary["failures"]
    assert len(service.heard) == 18 and {audio.rate for audio in service.heard} == {8000}


def test_drafting_leaves_a_users_own_order_file_alone():
    tones([""])
    Path("order.md").write_text("# Lunch order\n")
    done = cli("data", "label", "c", "--stt", "my.py:LikesLoud", "--vad", "rms", "--out", ".")
    assert done.returncode == 2 and "order.md: is not nulltest's" in done.stderr
    assert Path("order.md").read_text() == "# Lunch order\n" and not Path("0.txt").exists()
