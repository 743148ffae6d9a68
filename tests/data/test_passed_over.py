"""`data check` accounts for every file of a corpus."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from nulltest.base.progress import Progress
from nulltest.report.check import as_text
from nulltest.studies.check import check_corpus
from nulltest.studies.config import MatrixConfig, read_settings

REPLY = '{"results": {"channels": [{"alternatives": [{"words": [{"word": "hi", "start": 0, "end": 1}]}]}]}}'


def check(files, corpus="c", **options):
    for name, text in {"a.wav": None, **files}.items():
        Path("c", name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            soundfile.write(Path("c", name), np.sin(np.arange(16_000)) / 4, 8000)
        else:
            Path("c", name).write_text(text)
    settings = read_settings(MatrixConfig, None, {"corpus": corpus, **options})
    return as_text(check_corpus(settings, Path(corpus), Progress())).splitlines()


def named(lines, kind):
    return [line.split(": ")[1].removeprefix("c/") for line in lines if line.startswith(f"{kind}: ")]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"a.txt": "hi", "a.rttm": "SPEAKER a 1 0 1 <NA> <NA> x <NA> <NA>\n", "a.uem": "a 1 0 2\n"},
        {"a.wav.txt": "hi", "a.deepgram.json": REPLY},
        {"a.ch0.txt": "hi", "a.ch0.labels.txt": "0\t1\tspeech\n"},
        {"clips.csv": "audio,text_file\na.wav,words/1.txt\n", "words/1.txt": "hi"},
        {"wav.scp": "a a.wav\n", "text": "a hi\n"},
        {"1-2.trans.txt": "a HI\n"},
    ],
)
def test_files_that_are_used_are_not_named(files):
    lines = check(files)
    assert not named(lines, "Passed over") and lines[-1] == "No problems."
    assert lines[0].startswith("These recordings can be used")
    assert any(line.startswith("- `nulltest run`") for line in lines) == bool(files)


def test_files_of_other_kinds_are_named_and_are_no_problem():
    others = {"README.txt": "Calls", "a.json": '{"queue": 7}', "chart.png": ""}
    lines = check(others)
    assert named(lines, "Passed over") == list(others) and lines[-1] == "No problems."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.g729", "x"),
        ("b.avi", "x"),
        ("a.docx", "x"),
        ("a.words", "hi"),
        ("a_caller.txt", "hi"),
        ("texts/a.txt", "hi"),
        ("Transcripts.pdf", "x"),
        ("a.json", '{"turns": [{"text": "hi"}]}'),
    ],
)
def test_audio_or_a_transcript_that_cannot_be_used_is_a_problem(name, text):
    lines = check({name: text})
    assert named(lines, "Problem") == [name] and lines[-1] == "1 problem."
    assert lines[0].startswith(f"Fix this before you run a study: c/{name}")


def test_what_may_be_a_transcript_or_labels_rules_out_no_problems():
    strays = {
        "b.txt": "hi",
        "c.txt": "hi",
        "more.zip": "",
        "z.rttm": "SPEAKER z 1 0 1 <NA> <NA> x <NA> <NA>\n",
    }
    lines = check({"a.txt": "hi", **strays})
    assert named(lines, "Passed over") == list(strays) and "would not use 4 files" in lines[-1]


def test_a_transcript_that_another_outranks_is_named():
    lines = check({"a.txt": "hi", "a.srt": "1\n00:00:00,000 --> 00:00:01,000\nhello\n"})
    assert named(lines, "Passed over") == ["a.srt"] and lines[-1] != "No problems."


def test_a_table_answers_only_for_the_files_of_its_own_recordings():
    lines = check({"t.csv": "audio\na.wav\n", "a.docx": "x", "b.wav": None, "b.docx": "x"}, "c/t.csv")
    assert named(lines, "Problem") == ["a.docx"] and not named(lines, "Passed over")


def test_the_labels_folder_is_accounted_for_too():
    lines = check({"drafts/a.txt": "hi", "drafts/b.txt": "hi"}, labels="c/drafts")
    assert named(lines, "Passed over") == ["drafts/b.txt"]
