"""The settings that the tuner's report gives, run as written in the real packages."""

import asyncio
from pathlib import Path

import pytest
from support import engine, noisy_call

from nulltest.audio.samples import to_int16
from nulltest.engines.endpointers.settings import find_endpointer
from nulltest.live import FrontEnd
from nulltest.report.tune.code import in_livekit, in_pipecat
from nulltest.studies.tune.frameworks import framework_settings

BLOCKS = to_int16(noisy_call().samples[: 560 * 512]).reshape(-1, 512)


def tuned(base, framework, keys):
    """Whether each frame is speech to the front end, what the report's code made, and what it cannot express."""
    engine("detector", "silero")
    Path("own.yaml").write_text(f"{{base: {base}, turn_silence_ms: 0, barge_in_ms: 0, {keys}}}")
    Path("front.yaml").write_text("endpointer: own.yaml")
    speaking = [frame.speaking for frame in FrontEnd.from_file("front.yaml").push(BLOCKS.ravel()).frames]
    assert sum(map(bool.__ne__, speaking, speaking[1:])) >= 3
    settings = framework_settings("raw", "raw", "silero", find_endpointer("own.yaml")[0])
    code = in_pipecat(settings.pipecat) if framework == "Pipecat" else in_livekit(settings.livekit)
    return speaking, code, getattr(settings, framework.lower()).cannot_express


@pytest.mark.parametrize(
    ("base", "keys", "lacks"),
    [
        ("pipecat:vad", "threshold: 0.4, start_ms: 100, silence_ms: 700, min_volume: 0.6", 0),
        ("livekit", "threshold: 0.95, start_ms: 50, silence_ms: 100", 2),
    ],
)
def test_pipecat_follows_the_front_end_unless_it_is_said_not_to(base, keys, lacks):
    from pipecat.audio.vad.vad_analyzer import VADState

    ours, code, lacking = tuned(base, "Pipecat", keys)

    async def listen():
        exec(code, made := {})
        analyzer = made["user_params"].vad_analyzer
        analyzer.set_sample_rate(16_000)
        assert made["user_params"].user_turn_strategies.stop[0]._user_speech_timeout == 0
        speech = (VADState.SPEAKING, VADState.STOPPING)
        return [await analyzer.analyze_audio(block.tobytes()) in speech for block in BLOCKS]

    assert len(lacking) == lacks and (asyncio.run(listen()) == ours) == (not lacks)


@pytest.mark.parametrize(
    ("keys", "lacks"),
    [("threshold: 0.8, start_ms: 200, silence_ms: 800", 0), ("silence_ms: 800, min_volume: 0.6", 1)],
)
def test_livekit_follows_the_front_end_unless_it_is_said_not_to(keys, lacks):
    from livekit import rtc

    ours, code, lacking = tuned("livekit", "LiveKit", keys)

    async def listen():
        exec(code, made := {})
        session = made["session"]
        assert (session.turn_detection, session.options.endpointing["min_delay"]) == ("vad", 0)
        assert session.options.interruption["min_duration"] == 0
        stream = session.vad.stream()
        for block in BLOCKS:
            stream.push_frame(rtc.AudioFrame(block.tobytes(), 16_000, 1, 512))
        stream.end_input()
        return [event.samples_index // 512 async for event in stream if event.type != "inference_done"]

    edges = [index + 1 for index, now in enumerate(ours) if now != [False, *ours][index]]
    assert len(lacking) == lacks and (asyncio.run(listen()) == edges) == (not lacks)


def test_neither_framework_is_said_to_have_the_enhancers_or_another_detector():
    frameworks = framework_settings("gtcrn@0.5", "dtln", "ten", find_endpointer("livekit")[0])
    for settings in (frameworks.pipecat, frameworks.livekit):
        assert [what.split()[:2] for what in settings.cannot_express[:3]] == [
            ["dtln", "before"],
            ["gtcrn@0.5", "before"],
            ["the", "detector"],
        ]
