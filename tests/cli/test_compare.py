"""`nulltest compare` on small real runs, with planted faults."""

import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from plain_reports import read_summary, render, write_copy
from support import DEMO, FAULTS, FIXTURES, OFFLINE, ROOT, cli

from nulltest import InputError, run_matrix, run_turns
from nulltest.data.synthetic import demo_corpus
from nulltest.report.gate.comment import comment
from nulltest.report.gate.names import PublicNames
from nulltest.report.markdown import to_markdown
from nulltest.results.gate.decision import compare_runs
from nulltest.results.gate.records import Decision
from nulltest.results.plain import from_plain
from nulltest.scoring.text import find_normalizer
from nulltest.studies.built_in_names import built_in_names

STORED = FIXTURES / "format-1"
# `mine` is an identity that one release of it may break. The recognizer knows each clip by its length.
ENGINES = """
class Mine:
    id, sample_rate, block_size, algorithmic_latency_ms = "mine", 16_000, 160, 0.0

    def reset(self):
        pass

    def process(self, block):
        return block * {gain}


class Ears:
    id, sample_rate = "ears", 16_000

    def transcribe(self, samples):
        return {texts}.get(len(samples), "parcel") if samples.std() > 0.001 else ""
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    home, clips = tmp_path_factory.mktemp("runs"), demo_corpus().clips
    texts = {len(clip.load().samples): clip.reference for clip in clips}
    (home / "calls").mkdir()
    for clip in clips[:5]:
        soundfile.write(home / f"calls/{clip.id}.wav", np.pad(clip.load().samples, (0, 32_000)), 16_000)
        (home / f"calls/{clip.id}.txt").write_text(clip.reference)
        labels = "".join(f"{start / 16_000}\t{end / 16_000}\tspeech\n" for start, end in clip.labels.speech)
        (home / f"calls/{clip.id}.labels.txt").write_text(labels)
    for name, gain in (("good", 1), ("bad", 0.001)):
        (home / f"{name}.py").write_text(ENGINES.format(gain=gain, texts=texts))
    shared = {"vad": f"{FAULTS}:Energy", "stt": f"{home}/good.py:Ears", "jobs": 1}
    matrix = OFFLINE | shared | {"conditions": ["clean", "noise_snr20"], "private": True}
    turns = shared | {"corpus": home / "calls", "noise": DEMO / "noise", "endpointers": ["livekit", "silero"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(home / "cache"))
        run_matrix(**matrix, backends=f"{home}/good.py:Mine", out=home / "old")
        run_matrix(**matrix, backends=[f"{home}/bad.py:Mine", f"{FAULTS}:Raises"], out=home / "new")
        run_turns(**turns, backends=f"{home}/good.py:Mine", out=home / "turns-old")
        run_turns(**turns, backends=f"{FAULTS}:Late", out=home / "turns-new")
    return home


def edited(source, change=lambda run: None, **files):
    """A copy, with `change` made to its run.json, and a change to every row of each file named."""
    copy = Path(shutil.copytree(source, f"copy-{len(list(Path().glob('copy-*')))}"))
    run = json.loads((copy / "run.json").read_text())
    change(run)
    (copy / "run.json").write_text(json.dumps(run))
    for name, edit in files.items():
        rows = map(json.loads, (copy / f"{name}.jsonl").read_text().splitlines())
        (copy / f"{name}.jsonl").write_text("".join(json.dumps(row | edit(row)) + "\n" for row in rows))
    return copy


def markdown(result):
    return to_markdown(comment(from_plain(Decision, result), PublicNames(built_in_names())))


def gaps(result):
    return {(gap["problem"], gap["side"], gap["id"]) for gap in result["gaps"]}


def test_an_enhancer_that_destroys_speech_fails_against_a_baseline_without_text(runs):
    write_copy([runs / "old"], Path("base"), as_baseline=True)
    done = cli("compare", "base", runs / "new", "--ignore", "raises")
    assert done.returncode == 1 and done.stdout.startswith(
        "## nulltest: failed\n\n**Do not ship this change.** It makes 3 figures worse"
    )
    assert "| **worse** | your backend 1 | all | WER % | 0.00 | 100.00 | +100.00 |" in done.stdout
    assert "your backend 2 (ignored)" in done.stdout
    assert done.stderr == "Your backend 1 is mine.\nYour backend 2 is raises.\n"
    packed, whole = (compare_runs(base, runs / "new", ignore="raises") for base in ("base", runs / "old"))
    assert packed["results"] == whole["results"] and "parcel" not in json.dumps(whole) + done.stdout


def test_a_renamed_arm_must_be_paired(runs):
    options = {"ignore": f"{FAULTS}:Raises", "pair": "MINE=raw"}
    result = compare_runs(runs / "old", runs / "new", **options)
    assert result["passed"] and {"kind": "backend", "id": "mine", "why": "no partner"} in result["unpaired"]
    result = compare_runs(runs / "turns-old", runs / "turns-new")
    assert not result["passed"] and gaps(result) == {("missing", "candidate", "mine")}
    assert "The new run lacks your backend 1. Run it, or give `--pair`" in markdown(result)


def test_failed_clips_fail_on_either_side(runs):
    result = compare_runs(runs / "old", runs / "new", pair="mine=raw")
    assert not result["passed"] and not any(each["failure"] for each in result["results"])
    assert gaps(result) == {("failed clips", "candidate", "raises")}
    assert "out of cheese" in result["gaps"][0]["reason"] and "cheese" not in markdown(result)

    def fail_one(row):
        hit = (row["backend"], row["id"], row["condition"]) == ("mine", "john-1", "clean")
        return {"status": "failed", "reason": "mine: hung", "werRefWords": None, "loop": None} if hit else {}

    holed = edited(runs / "old", utterances=fail_one)
    for name, sides in (("candidate", (runs / "old", holed)), ("baseline", (holed, runs / "old"))):
        result = compare_runs(*sides, no_worse_than=50)
        assert not result["passed"] and gaps(result) == {("failed clips", name, "mine")}
        assert "1 row of your backend 1 failed" in markdown(result)


def test_a_blocked_engine_fails_if_it_ran_before_or_was_named(runs):
    def blocked(named):
        def change(run):
            run["backends"][1] |= {"status": "blocked", "reason": "No licence."}
            run["config"]["backends"], run["rows"] = named, len(kept)

        lines = (runs / "old/utterances.jsonl").read_text().splitlines(keepends=True)
        kept = [line for line in lines if json.loads(line)["backend"] == "raw"]
        copy = edited(runs / "old", change)
        (copy / "utterances.jsonl").write_text("".join(kept))
        return copy

    unasked, asked = blocked(None), blocked(["mine"])
    assert gaps(compare_runs(runs / "old", unasked)) == {("blocked", "candidate", "mine")}
    assert gaps(compare_runs(asked, asked)) == {
        ("blocked", side, "mine") for side in ("baseline", "candidate")
    }
    result = compare_runs(unasked, unasked)
    assert result["passed"] and "Not compared: your backend 1 (blocked in the baseline)" in markdown(result)


def test_a_blocked_condition_fails_and_is_no_other_test(runs):
    blocked = edited(runs / "old", lambda run: run["conditions"][1].update(blocked="No codec.", sounds=[]))
    assert gaps(compare_runs(runs / "old", blocked)) == {("blocked", "candidate", "noise_snr20")}


def test_a_delay_of_100_ms_fails_against_a_turn_baseline_without_text(runs):
    assert cli("report", runs / "turns-old", "--out", "base", "--counts-only").returncode == 0
    done = cli("compare", "base", runs / "turns-new", "--pair", "mine=late", "--format", "json")
    result = json.loads(done.stdout)
    assert done.returncode == 1 and result == compare_runs("base", runs / "turns-new", pair=["mine=late"])
    failed = [each for each in result["results"] if each["failure"]]
    assert {each["figure"] for each in failed} == {
        "latencyMeanMs",
        "latencyP50Ms",
        "latencyP90Ms",
        "onsetDelayMs",
    }
    assert {round(each["delta"], 2) for each in failed} == {100}
    assert {each["arm"].get("pipeline") for each in result["results"]} == {None, "raw", "enhanced", "split"}
    assert "| **worse** | your backend 1 → your backend 2, livekit | all | Mean latency ms |" in markdown(
        result
    )


def test_a_turn_baseline_has_no_text_and_gives_the_same_report(runs):
    summary, whole = (
        write_copy([runs / "turns-old"], Path("base"), as_baseline=True),
        read_summary(runs / "turns-old"),
    )
    assert summary == read_summary(Path("base")) and summary["sweep"] == []
    assert all(
        summary[key] == whole[key] for key in ("results", "pipelines", "gate", "families", "clusteredBy")
    )
    assert render(summary, "csv") == render(whole, "csv") and "LiveKit" in render(summary, "md")
    stored = [gzip.decompress(file.read_bytes()) for file in Path("base").glob("*.gz")]
    assert b"parcel" in (runs / "turns-old/pipelines.jsonl").read_bytes() and len(stored) == 3
    assert b"parcel" not in b"".join([*stored, Path("base/run.json").read_bytes()])
    assert sum(file.stat().st_size for file in Path("base").glob("*.json*")) < 12_000
    assert write_copy([Path("base")], Path("again"), as_baseline=True) == summary
    with pytest.raises(InputError, match="the run's own folder"):
        write_copy([Path("base")], Path("base"), as_baseline=True)


def test_a_stored_turn_baseline_still_opens():
    result = compare_runs(STORED / "turn-baseline", STORED / "turns")
    assert (
        result["passed"] and len(result["results"]) > 20 and not any(r["changed"] for r in result["results"])
    )
    assert read_summary(STORED / "turn-baseline")["results"] == read_summary(STORED / "turns")["results"]


def test_other_kinds_of_engine_pair_too(runs):
    old = runs / "turns-old"
    renamed = edited(
        old, lambda run: run["recognizers"][0].update(id="a=b"), pipelines=lambda _: {"stt": "a=b"}
    )
    assert gaps(compare_runs(old, renamed)) == {("missing", "candidate", "ears")}
    assert compare_runs(old, renamed, pair="ears=a=b")["passed"]
    # Silero's iterator ends a turn sooner, but nothing was transcribed behind it.
    result = compare_runs(old, old, pair="livekit=silero")
    assert result["results"][0]["delta"] < -300 and gaps(result) == {
        ("no rows", "candidate", name) for name in ("raw", "mine")
    }
    against_raw = compare_runs(old, old, pair="raw=mine")["results"]
    assert [r["pairedWith"]["pipeline"] for r in against_raw if r["arm"].get("pipeline") == "raw"] == [
        "enhanced",
        "split",
    ]


def test_a_name_of_two_kinds_needs_its_kind(runs):
    both = edited(
        runs / "turns-old",
        lambda run: run["detectors"][0].update(id="silero"),
        turns=lambda _: {"vad": "silero"},
        pipelines=lambda _: {"vad": "silero"},
    )
    with pytest.raises(InputError, match="Write vad:silero or endpointer:silero"):
        compare_runs(both, both, ignore="silero")
    kept = compare_runs(both, both, ignore="endpointer:silero")["results"]
    assert {(each["arm"]["vad"], each["arm"]["endpointer"]) for each in kept} == {("silero", "livekit")}


def test_a_merged_folder_is_compared_row_by_row_and_each_backend_has_its_hardware(runs):
    def other_machine(run):
        run["hardware"] = "another CPU"
        run["backends"][1]["id"] = "theirs"

    def their_rows(row):
        return {"werInsertions": 30} if row["backend"] == "raw" else {"backend": "theirs"}

    theirs = edited(runs / "old", other_machine, utterances=their_rows)
    write_copy([runs / "old", theirs], Path("merged"))
    assert '"control"' in Path("merged/utterances.jsonl").read_text()
    assert compare_runs(runs / "old", "merged")["warnings"] == []
    result = compare_runs(runs / "old", "merged", pair="mine=theirs")
    assert result["passed"] and {each["delta"] for each in result["results"]} == {0}
    assert re.search(r"Warning:\*\* The hardware differs.* another CPU now", markdown(result))


def test_other_weights_for_the_recognizer_are_a_change_to_judge(runs):
    result = compare_runs(
        runs / "old", edited(runs / "old", lambda r: r["recognizers"][0].update(weightsSha256="0"))
    )
    assert result["passed"] and "Changed: your recognizer 1 (weights)." in markdown(result)


@pytest.mark.parametrize(
    ("source", "edits", "said"),
    [
        ("old", {"change": lambda run: run["corpus"].update(sha256="0")}, "differ in their corpus"),
        ("old", {"change": lambda run: run["config"].update(seed=1)}, "differ in their seed"),
        ("old", {"change": lambda run: run["conditions"].pop()}, r"differ in their conditions\."),
        ("old", {"change": lambda run: run["conditions"][1]["sounds"][0].update(sha256="0")}, "their noise"),
        ("old", {"change": lambda run: run.update(normalizer="other")}, "differ in their normalizer"),
        ("turns-old", {"turns": lambda _: {"latenciesMs": []}}, "files were changed"),
        ("old", {"change": lambda run: run["config"].update(until_decided=True)}, "without that option"),
        ("old", {"change": lambda run: run.pop("conditions")}, "run.json: was changed"),
        ("old", {"utterances": lambda _: {"draws": [{"noise": "other"}]}}, "differ in their draws"),
        ("turns-old", {"conversations": lambda _: {"turns": []}}, "same --turn-gap"),
        ("turns-old", {"turns": lambda _: {"cutTurns": float("nan")}}, "turns.jsonl, line 1: damaged"),
        ("turns-old", {"turns": lambda row: {"replies": row["replies"] + 1}}, "record the baseline again"),
        ("turns-old", {"turns": lambda _: {"agentSeconds": 0.5}}, "counts of the agent's replies"),
        ("turns-old", {"pipelines": lambda _: {"werRefWords": 1}}, "same --wer-turns"),
    ],
)
def test_runs_of_other_tests_are_refused(runs, source, edits, said):
    with pytest.raises(InputError, match=said):
        compare_runs(runs / source, edited(runs / source, **edits))


@pytest.mark.parametrize(
    ("language", "stored", "option"),
    [
        ("en", "english-1", "english-1"),
        ("de", "general-1:de", "general-1"),
        ("en", "whisper-english-0.1.15", "whisper"),
    ],
)
@pytest.mark.parametrize("source", ["old", "turns-old"])
def test_another_normalizer_is_refused_with_the_option_that_keeps_the_baseline(
    runs, source, language, stored, option
):
    old = edited(runs / source, lambda run: run.update(language=language, normalizer=stored))
    default = find_normalizer(language).name
    new = edited(runs / source, lambda run: run.update(language=language, normalizer=default))
    with pytest.raises(InputError, match=f"repeat the new run with `--normalizer {option}`"):
        compare_runs(old, new)
    assert find_normalizer(language, option).name == stored


def test_the_normalizer_does_not_matter_to_turns_without_a_recognizer(runs):
    def unheard(normalizer):
        def change(run):
            run.update(normalizer=normalizer, recognizers=[])
            run["rows"]["pipelines.jsonl"] = 0

        copy = edited(runs / "turns-old", change)
        (copy / "pipelines.jsonl").write_text("")
        return copy

    assert compare_runs(unheard("english-1"), unheard("english-2"))["passed"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"pair": "mine"}, "write OLD=NEW"),
        ({"pair": "mine=raise"}, "Did you mean 'raises'"),
        ({"pair": "mine=ears"}, "Pair two of a kind"),
        ({"pair": ["mine=raw", "mine=raises"]}, "paired twice"),
        ({"pair": "mine=raises", "ignore": "raises"}, "names one of the two"),
        ({"ignore": "nobody"}, "neither run has"),
    ],
)
def test_bad_names(runs, options, said):
    with pytest.raises(InputError, match=said):
        compare_runs(runs / "old", runs / "new", **options)


def test_folders_that_cannot_be_compared(runs):
    done = cli("compare", STORED / "vad", runs / "old")
    assert (done.returncode, done.stdout) == (2, "") and "is a folder of `nulltest vad`" in done.stderr
    with pytest.raises(InputError, match="Give two folders of one command"):
        compare_runs(runs / "old", runs / "turns-old")
    bare = edited(runs / "old", utterances=lambda _: {"reference": None, "werRefWords": None})
    with pytest.raises(InputError, match="nothing to compare"):
        compare_runs(bare, bare)


def test_the_manuals_example_prints_what_the_manual_shows():
    page = (ROOT / "docs/ci.md").read_text()
    line, shown = re.search(r"```console\n\$ nulltest (.*?)\n(.*?)```", page, re.S).groups()
    done = cli(*shlex.split(line), cwd=ROOT)
    assert done.returncode == 1 and all(each in done.stdout for each in shown.splitlines())


def test_an_unchanged_run_passes(runs):
    done = cli("compare", runs / "old", edited(runs / "old"), "--no-worse-than", 0.01)
    assert done.returncode == 0 and done.stdout.startswith("## nulltest: passed")
    assert "No figure changed on any clip." in done.stdout


def test_a_dead_recognizer_fails_with_no_option_on_four_recordings():
    clips = demo_corpus().clips[:4]
    Path("calls").mkdir()
    for clip in clips:
        soundfile.write(f"calls/{clip.id}.wav", clip.load().samples, 16_000)
        Path(f"calls/{clip.id}.txt").write_text(clip.reference)
    alive = ENGINES.format(gain=1, texts={len(clip.load().samples): clip.reference for clip in clips})
    for name, code in (("alive", alive), ("dead", alive.replace("> 0.001", "< 0"))):
        Path(f"{name}.py").write_text(code)
        run_matrix(**OFFLINE | {"corpus": "calls"}, backends="raw", stt=f"{name}.py:Ears", jobs=1, out=name)
    done = cli("compare", "alive", "dead")
    assert (
        done.returncode == 1 and "| **margin not shown** | raw | all | WER % | 0.00 | 100.00 |" in done.stdout
    )
    assert not compare_runs("alive", "dead")["passed"]
    assert compare_runs("alive", "alive", no_worse_than=1)["passed"]


@pytest.mark.parametrize("name", ["energy", "another"])
def test_a_dead_detector_fails_in_a_run_too(runs, name):
    def deaf(row):
        (frames,) = row["detectors"].values()
        counts = {"vadHitFrames": 0, "vadMissFrames": frames["vadHitFrames"] + frames["vadMissFrames"]}
        return {"detectors": {name: frames | counts}}

    result = compare_runs(runs / "old", edited(runs / "old", utterances=deaf))
    failed = [each for each in result["results"] if each["failure"]]
    assert not result["passed"] and {(each["figure"], each["candidate"]) for each in failed} == {
        ("vadMiss", 1)
    }
    raw = next(cell for cell in read_summary(runs / "old")["pooled"] if cell["backend"] == "raw")
    assert failed[0]["baseline"] == pytest.approx(raw["vadMiss"])


def test_the_markdown_has_nothing_that_the_user_named_and_the_terminal_has_the_rest(runs):
    def rename(run):
        run["conditions"][1]["name"] = "secret-room"
        run["backends"][1]["id"] = "files:secret-calls"

    def renamed(row):
        return {
            "condition": row["condition"].replace("noise_snr20", "secret-room"),
            "backend": row["backend"].replace("mine", "files:secret-calls"),
            "reason": row["reason"] and "could not read secret-caller.wav",
        }

    old = edited(runs / "old", rename, utterances=renamed)
    new = edited(runs / "new", rename, utterances=renamed)
    done = cli("compare", shutil.move(old, "secret-old"), shutil.move(new, "secret-new"))
    assert done.returncode == 1 and "| your condition 1 |" in done.stdout and "secret" not in done.stdout
    assert all(f"secret-{each}" in done.stderr for each in ("room", "calls", "caller.wav"))
