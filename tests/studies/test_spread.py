"""The default draw from the standard corpus, which gives each condition its own clips."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import FAULTS, rows_of

from nulltest import InputError, compare_runs, run_matrix
from nulltest.base.progress import Progress
from nulltest.conditions.condition import STANDARD
from nulltest.results.stored import read_matrix
from nulltest.studies.config import SEED, MatrixConfig, read_settings
from nulltest.studies.matrix.spread import draw
from nulltest.studies.matrix.study import MatrixStudy

pytestmark = pytest.mark.usefixtures("standard")
QUICK = {"stt": f"{FAULTS}:Loudness", "vad": "rms", "measures": False, "jobs": 1, "backends": "raw"}
TWO = ["clean", "noise_snr10"]


def planned(**options):
    study = MatrixStudy(read_settings(MatrixConfig, None, options), Progress())
    clips = {}
    for item in study.inputs:
        clips.setdefault(item.condition.name, []).append(item.clip)
    return clips


@pytest.mark.parametrize("seed", [SEED, 1, 2])
def test_the_standard_conditions_hear_every_speaker_six_times_in_about_190_words_each(seed):
    clips = planned(seed=seed)
    assert list(clips) == list(STANDARD)
    assert all(len({clip.speaker for clip in own}) == len(own) == 10 for own in clips.values())
    heard = Counter(clip.speaker for own in clips.values() for clip in own)
    assert len(heard) == 30 and set(heard.values()) == {6}
    words = sum(len(clip.reference.split()) for own in clips.values() for clip in own)
    assert 180 <= words / 18 <= 210


def test_a_condition_keeps_its_clips_whatever_else_is_run():
    own = {"name": "mine", "steps": [{"noise": {"snr_db": 7}}]}
    among = planned(conditions=[own, *reversed(STANDARD)])
    assert planned(conditions=["reverb"]) == {"reverb": among["reverb"]}
    assert planned(conditions=[own]) == {"mine": among["mine"]}
    assert planned(conditions=["reverb"], seed=1) != {"reverb": among["reverb"]}


def test_a_users_own_conditions_favour_no_speaker():
    draws = [draw(f"own {number}", SEED) for number in range(300)]
    assert {len(each) for each in draws} == {10}
    heard = Counter(speaker for each in draws for speaker in each)
    assert len(heard) == 30 and 70 < min(heard.values()) <= max(heard.values()) < 130  # 100, with an SD of 8.


@pytest.mark.parametrize("options", [{"speakers": 10}, {"clips": 1}, {"suite": "v1"}])
def test_a_size_or_a_suite_gives_the_same_clips_in_every_condition(options, standard):
    assert all(clips == standard.clips for clips in planned(**options).values())


def test_arms_are_paired_and_the_summary_counts_what_was_heard():
    study = QUICK | {"conditions": TWO, "backends": f"{FAULTS}:Sound"}
    assert run_matrix(**study, dry_run=True)["callsLeft"]["sound"] == 20
    summary = run_matrix(**study)
    raw, enhanced = ([row for row in rows_of("out") if row["backend"] == name] for name in ("raw", "sound"))
    assert [row["inputSha256"] for row in raw] == [row["inputSha256"] for row in enhanced]
    corpus = summary["corpus"]
    assert (corpus["clips"], corpus["speakers"], corpus["clipsACondition"]) == (20, 20, 10)
    assert corpus["seconds"] == pytest.approx(sum(row["seconds"] for row in raw))
    assert summary["pooled"][1]["werRefWords"] == sum(row["werRefWords"] for row in raw)
    assert summary["pooled"][1]["clusters"] == 20
    assert [cell["clusters"] for cell in summary["cells"] if cell["backend"] == "sound"] == [10, 10]
    run_matrix(**QUICK, conditions=TWO, out="again")
    assert len(read_matrix([Path("again"), Path("out")], {})[1]) == 40


def test_what_was_made_from_the_same_ten_clips_is_refused_with_the_way_to_keep_it():
    study = QUICK | {"conditions": "noise_snr10"}
    run_matrix(**study, speakers=10, save_audio=True, out="old")
    record = json.loads(Path("old/run.json").read_text())
    record["config"]["speakers"] = None  # As it was when this was the default.
    Path("old/run.json").write_text(json.dumps(record))
    run_matrix(**study, save_audio=True, out="new")
    keep = "To keep old, run new again with `--speakers 10 --clips 1`"
    with pytest.raises(InputError, match=keep):
        compare_runs("old", "new")
    with pytest.raises(InputError, match=keep):
        read_matrix([Path("old"), Path("new")], {})
    with pytest.raises(
        InputError, match="To keep new, run old again without --suite, --speakers and --clips"
    ):
        compare_runs("new", "old")
    with pytest.raises(InputError, match="or --speakers 10 if it had none"):
        run_matrix(**study | {"backends": "files:old/audio/raw"})

    shutil.copytree("new/audio/raw", "back")
    assert run_matrix(**study | {"backends": "files:back"})["pooled"][1]["clips"] == 10
    run_matrix(**study, speakers=10, clips=1, out="kept")
    assert compare_runs("old", "kept")["passed"]
