import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from plain_reports import read_summary, render
from support import DEMO, FAULTS, calls_of, cli, flags

from nulltest import InputError, compare_runs, run_turns
from nulltest.data.conversations import compose
from nulltest.data.sounds import choose_sounds
from nulltest.data.standard import standard_corpus
from nulltest.data.synthetic import demo_corpus

QUICK = {"corpus": DEMO, "noise": DEMO / "noise", "compose": True, "vad": "silero:faster-whisper", "jobs": 1}
LOUDNESS = f"{FAULTS}:Loudness"


def lines(name):
    return [json.loads(line) for line in Path("out", name).read_text().splitlines()]


def test_a_delay_of_100_ms_adds_100_ms_and_changes_nothing_else():
    study = {"conditions": "noise_snr10", "backends": f"{FAULTS}:Late", "stt": LOUDNESS}
    summary = run_turns(**QUICK, **study, speakers=2, endpointers=["livekit", "pipecat:vad", "silero"])
    raw, late = ([row for row in lines("turns.jsonl") if row["backend"] == name] for name in ("raw", "late"))
    assert len(raw) == 6 and sum(row["cutTurns"] for row in raw)
    for before, after in zip(raw, late, strict=True):
        for key in ("latenciesMs", "onsetDelaysMs"):
            assert after.pop(key) == [wait and pytest.approx(wait + 100) for wait in before.pop(key)]
        assert after | {"backend": "raw", "events": None} == before | {"events": None}
    assert len({row["hypothesis"] for row in lines("pipelines.jsonl")}) == 2  # One for each speaker.
    assert {result["latencyP90Ms"].get("delta") for result in summary["results"]} == {None, 100}
    curves = {each["backend"]: np.array(each["curve"]) for each in summary["sweep"] if each["vad"]}
    assert curves["late"] - curves["raw"] == pytest.approx(
        np.tile([0, 100], (len(curves["raw"]), 1)), abs=0.11
    )


def test_each_pipeline_gives_the_recognizer_its_own_audio_and_a_rerun_calls_no_engine():
    Path("=x.yaml").write_text("base: pipecat\nlabel: <b>Mine")
    study = QUICK | {
        "speakers": 1,
        "clips": 2,
        "backend": f"{FAULTS}:Sound",
        "stt": LOUDNESS,
        "endpointer": "=x.yaml",
    }
    first = cli("turns", *flags(study), "--backend", f"{FAULTS}:Raises")
    assert (
        first.returncode == 3
        and "out of cheese" in first.stderr
        and "composed from separate clips" in first.stdout
    )
    levels = {row["pipeline"]: row["hypothesis"] for row in lines("pipelines.jsonl") if row["status"] == "ok"}
    raw, enhanced, split = (int(levels[name].split()[3]) for name in ("raw", "enhanced", "split"))
    assert split == pytest.approx(raw, abs=3) and enhanced == pytest.approx(split / 2, abs=1)
    assert cli("turns", *flags(study)).returncode == 0 and calls_of("out") == {}
    summary = read_summary(Path("out"))
    assert (
        summary == json.loads(Path("out/turns.json").read_text())
        and Path("out/plots/turns-sweep.png").exists()
    )
    assert "&lt;b&gt;Mine" in Path("out/report.md").read_text() and ",'=x," in render(summary, "csv")


def test_a_calls_agent_channel_says_when_a_start_is_a_barge_in():
    voice = demo_corpus().clips[0].load().samples[8400:51_800]  # 2.7 s with no pause.
    call = np.zeros((24 * 16_000, 2), dtype=np.float32)
    for channel, second, gain in ((0, 1, 1), (1, 6, 1), (0, 6, 0.3), (0, 12, 0.3), (0, 18, 1)):
        call[second * 16_000 :][: len(voice), channel] = gain * voice
    Path("calls").mkdir()
    soundfile.write("calls/a.wav", call[::2], 8000, "ULAW")
    Path("calls/a.ch0.labels.txt").write_text("1\t3.7\tspeech\n18\t20.7\tspeech\n")
    study = {
        "corpus": "calls",
        "channel": 0,
        "vad": QUICK["vad"],
        "backends": "raw",
        "endpointers": "livekit",
        "jobs": 1,
    }
    for extra, barge_ins, seconds in (({"agent_channel": 1}, 1, 2.7), ({}, 2, 17.6)):
        summary = run_turns(**study, **extra)
        (row,) = lines("turns.jsonl")
        assert (row["turns"], row["falseStarts"], row["falseBargeIns"]) == (2, 2, barge_ins)
        assert row["agentSeconds"] == pytest.approx(seconds, abs=0.1) and not summary["corpus"]["composed"]
        assert all(500 <= wait < 750 for wait in row["latenciesMs"]) and not summary["pipelines"]


def test_the_forecast_counts_the_turn_model_and_pipecats_second_pass():
    study = QUICK | {"speakers": 1, "conditions": "clean", "backends": "raw", "stt": "none"}
    before = run_turns(**study, endpointers="pipecat", dry_run=True)
    run_turns(**study, endpointers="pipecat")
    calls = calls_of("out")
    assert before["callsLeft"]["smart-turn"] == pytest.approx(calls["smart-turn"], rel=0.5)
    assert before["callsLeft"][QUICK["vad"]] == calls[QUICK["vad"]] == 2 and not before["untimed"]
    after = run_turns(**study, endpointers="pipecat", dry_run=True)
    assert not after["callsLeft"] and after["cachedCalls"] == sum(calls.values())


def test_every_detector_on_raw_gets_a_wer_and_the_forecast_counts_them():
    study = QUICK | {"speakers": 1, "clips": 2, "endpointers": "livekit", "stt": LOUDNESS}
    study |= {"vad": [QUICK["vad"], "rms"], "backends": "passthrough"}
    before = run_turns(**study, dry_run=True)
    summary = run_turns(**study)
    assert [(cell["backend"], cell["vad"], cell["pipeline"]) for cell in summary["pipelines"]] == [
        ("raw", QUICK["vad"], "raw"),
        ("raw", "rms", "raw"),
        ("passthrough", QUICK["vad"], "enhanced"),
        ("passthrough", QUICK["vad"], "split"),
    ]
    first, second, *_ = summary["pipelines"]
    assert second["werDelta"] == pytest.approx(second["judgedWer"] - first["judgedWer"])
    # Passthrough's segments are raw's, so the cache answers for them.
    assert calls_of("out")[first["stt"]] <= first["segments"] + second["segments"]
    assert before["callsLeft"][first["stt"]] == 4 * summary["corpus"]["turns"]
    assert not run_turns(**study, dry_run=True)["callsLeft"]
    assert not compare_runs("out", "out", pair="raw=passthrough")["gaps"]
    assert {row["arm"]["vad"] for row in compare_runs("out", "out")["results"] if "stt" in row["arm"]} == {
        QUICK["vad"],
        "rms",
    }


def test_on_your_own_calls_no_enhancer_or_recognizer_runs_unasked():
    summary = run_turns(**QUICK, speakers=1, clips=1, endpointers="livekit")
    assert [each["id"] for each in summary["backends"]] == ["raw"] and not summary["recognizers"]


def test_what_cannot_time_a_turn_is_refused():
    with pytest.raises(InputError, match="'silero:segments' cannot time a turn: it looks ahead"):
        run_turns(vad="silero:segments")
    with pytest.raises(InputError, match="no recording has speech labels"):
        run_turns(corpus=DEMO / "speech", compose=True)


def test_a_composed_conversation_sounds_where_its_truth_says(standard):
    voices = choose_sounds().voices
    (call,), among = (compose(standard_corpus(count, 6, 1), voices, 1).clips for count in (1, 3))
    audio, far_end = call.load().samples, call.far_end().samples
    assert np.array_equal(next(each for each in among if each.id == call.id).load().samples, audio)
    assert compose(standard_corpus(1, 6, 1), voices, 2).clips[0].turns != call.turns
    assert len(audio) > 120 * 16_000 and len(call.turns) == 9 and call.turns[0].speech[0][0] > 4 * 16_000
    short = [turn.speech for turn in call.turns if len(turn.text.split()) == 1]
    assert len(short) == 3 and all(end - start <= 12_800 for ((start, end),) in short)
    assert len(call.pieces) > len(call.turns)  # Hesitations.
    idle, talking = np.ones(len(audio), bool), np.zeros(len(audio), bool)
    for piece in call.pieces:
        source = piece.clip.load().samples
        for start, end in piece.clip.labels.between(piece.start + 80, piece.end - 80).speech:
            here, there = (
                slice(origin + 80 + start, origin + 80 + end) for origin in (piece.at, piece.start)
            )
            assert np.abs(audio[here] - source[there]).max() < 0.003  # The hiss.
            assert any(first <= here.start and here.stop <= last for first, last in call.labels.speech)
        idle[piece.at :][: piece.end - piece.start] = False
    for start, end in call.agent:
        talking[start:end] = True
    assert 20 * np.log10(audio[idle].std()) == pytest.approx(-66, abs=0.2)
    assert not far_end[~talking].any() and far_end[talking].std() > 0.03
