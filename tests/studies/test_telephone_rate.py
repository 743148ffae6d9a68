"""On 8 kHz calls, the studies run what the real framework runs."""

import asyncio
import json
from pathlib import Path

import pytest
import soundfile
from support import engine, mirrored

from nulltest import run_tuning, run_turns
from nulltest.engines.endpointers.settings import find_endpointer
from nulltest.live import FrontEnd
from nulltest.report.tune.code import in_pipecat
from nulltest.studies.tune.config import PRESET_OF
from nulltest.studies.tune.frameworks import framework_settings

STUDY = {"corpus": "calls", "backends": "raw", "vad": "silero", "stt": "none", "jobs": 1}
FRAME, FRAME_S = 256, 0.032


@pytest.fixture
def calls():
    """The first 16 s of three real calls. Their labels only let the studies run."""
    engine("detector", "silero")
    Path("calls").mkdir()
    found = {}
    for index, path in enumerate(sorted(mirrored("data/harper-valley/data/audio/caller").iterdir())[:3]):
        found[str(index)] = soundfile.read(path, dtype="int16")[0][: 500 * FRAME]
        soundfile.write(f"calls/{index}.wav", found[str(index)], 8000)
        Path(f"calls/{index}.labels.txt").write_text("8\t10\tspeech\n")
    return found


def events_in_rows():
    rows = map(json.loads, Path("out/turns.jsonl").read_text().splitlines())
    return {
        row["id"]: [
            round(edge / FRAME_S) for event in row["events"] for edge in event[1::3] if edge is not None
        ]
        for row in rows
    }


def pipecats_events(samples):
    from pipecat.audio.vad.silero import SileroVADAnalyzer
    from pipecat.audio.vad.vad_analyzer import VADState

    async def listen():
        analyzer = SileroVADAnalyzer()
        analyzer.set_sample_rate(8000)
        speech = (VADState.SPEAKING, VADState.STOPPING)
        return [
            await analyzer.analyze_audio(block.tobytes()) in speech for block in samples.reshape(-1, FRAME)
        ]

    speaking = asyncio.run(listen())
    return [index + 1 for index, now in enumerate(speaking) if now != [False, *speaking][index]]


def test_pipecats_preset_gives_pipecats_events(calls):
    Path("vad.yaml").write_text("base: pipecat:vad\nturn_silence_ms: 0")
    summary = run_turns(**STUDY, endpointers="vad.yaml")
    theirs = {name: pipecats_events(samples) for name, samples in calls.items()}
    assert events_in_rows() == theirs and sum(map(len, theirs.values())) >= 6
    assert any("8 kHz network" in note for note in summary["corpus"]["notes"])


def test_livekits_preset_keeps_the_16_khz_network(calls):
    """LiveKit has its own resampler, so an event may be a frame off."""
    from livekit import rtc
    from livekit.agents import inference

    async def listen(samples):
        stream = inference.VAD().stream()
        for block in samples.reshape(-1, FRAME):
            stream.push_frame(rtc.AudioFrame(block.tobytes(), 8000, 1, FRAME))
        stream.end_input()
        return [event.samples_index // 512 async for event in stream if event.type != "inference_done"]

    Path("vad.yaml").write_text("base: livekit\nturn_silence_ms: 0")
    run_turns(**STUDY, endpointers="vad.yaml")
    assert list(json.loads(Path("out/run.json").read_text())["engineCalls"]) == ["silero"]
    for name, ours in events_in_rows().items():
        assert ours == pytest.approx(asyncio.run(listen(calls[name])), abs=1)


def test_the_tuner_measures_pipecats_8_khz_network_unless_a_file_names_the_other(calls):
    def faults(**today):
        found = run_tuning(**STUDY | today)["detector"]
        return [arm | {"vad": None} for arm in (*found["choosing"], *found["heldOut"], found["untuned"])]

    for name, vad in (("narrow", "silero:8k"), ("wide", "silero")):
        Path(f"{name}.yaml").write_text(f"vad: {vad}\nendpointer: pipecat:vad")
    assert (
        faults(framework="pipecat")
        == faults(today="narrow.yaml", vad="silero:8k")
        != faults(today="wide.yaml")
    )


@pytest.mark.parametrize(
    ("framework", "vad", "rate"), [("pipecat", "silero:8k", 8000), ("livekit", "silero", 16_000)]
)
def test_the_file_and_the_code_for_pipecat_have_the_rate_that_was_measured(calls, framework, vad, rate):
    assert run_tuning(**STUDY, framework=framework)["frontEnd"]["vad"] == vad
    assert FrontEnd.from_file("out/tuning/front-end.yaml", sample_rate=8000).detector_rate == rate
    settings = framework_settings("raw", "raw", vad, find_endpointer(PRESET_OF[framework])[0])
    exec(in_pipecat(settings.pipecat), made := {})
    assert made["pipeline_params"].audio_in_sample_rate == rate
    assert ("8 kHz network" in str(settings.livekit.cannot_express)) == (rate == 8000)
