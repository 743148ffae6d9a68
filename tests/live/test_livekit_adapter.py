"""The VAD inside the real LiveKit Agents, with no server."""

import ast
import asyncio
import re
import time
from pathlib import Path

import numpy as np
import pytest
from adapting import (
    ENERGY,
    PCM,
    assert_threads_end,
    expected,
    front_end,
    noise,
    our_threads,
    while_tool_calls_fill_the_pool,
)
from fixtures.faulty_engines import Energy
from support import engine, noisy_call

from nulltest.audio.samples import to_int16
from nulltest.live import FrontEnd


def livekit_frames():
    from livekit import rtc

    return [rtc.AudioFrame(chunk.tobytes(), 24_000, 1, 1200) for chunk in PCM.reshape(-1, 1200)]


def test_in_livekit_a_recognizer_behind_the_vad_gets_each_stretch_of_raw_speech():
    from livekit import rtc
    from livekit.agents import stt

    from nulltest.live.livekit import FrontEndVAD

    heard = []

    class Recorder(stt.STT):
        async def _recognize_impl(self, buffer, **_):
            heard.append(np.array(rtc.combine_audio_frames(buffer).data))
            return stt.SpeechEvent(
                stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[stt.SpeechData("en", "hello")]
            )

    async def run():
        recorder = Recorder(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        stream = stt.StreamAdapter(stt=recorder, vad=FrontEndVAD(lambda: front_end("livekit"))).stream()
        for frame in livekit_frames():
            stream.push_frame(frame)
        stream.end_input()
        return [event.type.value async for event in stream]

    events, ends = asyncio.run(run()), [event for event in expected("livekit") if event.kind == "speech_end"]
    assert events == ["start_of_speech", "end_of_speech", "final_transcript"] * len(ends) and ends
    for audio, end in zip(heard, ends, strict=True):
        assert (
            np.array_equal(audio, PCM[: round(24_000 * end.position)][-len(audio) :]) and len(audio) > 24_000
        )


async def through_livekit(vad, *segments, rate=16_000):
    """With a flush after each segment."""
    from livekit import rtc

    stream = vad.stream()
    for samples in segments:
        for chunk in to_int16(samples[: len(samples) // 512 * 512]).reshape(-1, 512):
            stream.push_frame(rtc.AudioFrame(chunk.tobytes(), rate, 1, 512))
        stream.flush()
    stream.end_input()
    return [event async for event in stream]


def edges_of(events):
    return [(event.type.value, event.timestamp) for event in events if event.type != "inference_done"]


@pytest.mark.parametrize(
    "options",
    [{}, {"min_silence_duration": 0.1, "min_speech_duration": 0.2, "activation_threshold": 0.8}],
)
def test_its_livekit_events_are_livekits_own_field_by_field_across_a_flush_in_mid_speech(options):
    from livekit.plugins import silero

    from nulltest.live.livekit import FrontEndVAD

    def fields(vad):
        if options:
            vad.update_options(**options)
        samples = noisy_call().samples
        events = asyncio.run(through_livekit(vad, samples[:32_000], samples[32_000:144_000]))
        assert [kind for kind, _ in edges_of(events)][:2] == ["start_of_speech"] * 2 or options
        assert len(edges_of(events)) >= 3
        return [
            {key: value for key, value in vars(event).items() if key not in ("frames", "inference_duration")}
            for event in events
        ], vad.min_silence_duration

    engine("detector", "silero")
    ours, our_silence = fields(FrontEndVAD(lambda: FrontEnd(endpointer="livekit:plugin")))
    theirs, their_silence = fields(silero.VAD.load())
    assert ours == [pytest.approx(event, abs=1e-3) for event in theirs] and our_silence == their_silence


def test_livekits_samples_index_counts_at_the_detectors_rate():
    from nulltest.live.livekit import FrontEndVAD

    events = asyncio.run(through_livekit(FrontEndVAD(lambda: FrontEnd(vad=ENERGY)), noise(1, 0), rate=24_000))
    assert [event.samples_index for event in events[:3]] == [160, 320, 480]


def test_in_livekit_speech_ends_when_the_rate_changes():
    from livekit import rtc

    from nulltest.live.livekit import FrontEndVAD

    async def run():
        stream = FrontEndVAD(lambda: FrontEnd(vad=ENERGY)).stream()
        stream.push_frame(rtc.AudioFrame(to_int16(noise(1)).tobytes(), 16_000, 1, 16_000))
        stream.push_frame(rtc.AudioFrame(bytes(16_000), 8000, 1, 8000))
        stream.end_input()
        return [event async for event in stream]

    assert edges_of(asyncio.run(run())) == [("start_of_speech", 0.05), ("end_of_speech", 1.0)]


def test_livekits_metrics_get_the_time_that_inference_took():
    from nulltest.live.livekit import FrontEndVAD

    class Slow:
        sample_rate, block_size = 16_000, 1024

        def reset(self):
            pass

        def process(self, block):
            time.sleep(0.005)
            return 0.0

    async def run():
        events = await through_livekit(vad, noise(1.1))
        await asyncio.sleep(0)
        return events

    vad, metrics = FrontEndVAD(lambda: FrontEnd(vad=Slow())), []
    vad.on("metrics_collected", metrics.append)
    assert all(event.inference_duration >= 0.005 for event in asyncio.run(run()))
    assert metrics[0].inference_duration_total >= 0.005 * metrics[0].inference_count > 0
    assert metrics[0].metadata.model_provider == "nulltest"


def test_in_livekit_it_does_not_wait_for_blocking_tool_calls():
    from nulltest.live.livekit import FrontEndVAD

    class NotesThreads(Energy):
        def process(self, block):
            threads.update(our_threads() - earlier)
            return super().process(block)

    earlier = our_threads()  # A session of another test keeps its own until it is collected.
    vad, threads = FrontEndVAD(lambda: FrontEnd(vad=NotesThreads())), set()
    events = while_tool_calls_fill_the_pool(lambda _: through_livekit(vad, noise(2)))
    assert edges_of(events) == [("start_of_speech", 0.05)] and threads
    assert_threads_end(threads)


def test_the_livekit_recipe_of_the_manual_leaves_the_rooms_audio_raw(monkeypatch):
    from livekit import rtc
    from livekit.agents import AgentSession, room_io

    page = (Path(__file__).parents[2] / "docs/live.md").read_text()
    (recipe,) = re.findall(r"```python\n(from livekit.*?)```", page, re.S)
    started = {}

    async def start(_, **arguments):
        started.update(arguments)

    async def processes_audio(options):
        room = room_io.RoomIO(
            AgentSession(vad=None, turn_handling={"turn_detection": "manual"}),
            rtc.Room(),
            options=room_io.RoomOptions(
                audio_input=options.audio_input, audio_output=False, text_input=False, text_output=False
            ),
        )
        await room.start()
        has_gain_control = room.audio_input._apm is not None
        await room.aclose()
        return has_gain_control

    async def run():
        names = dict.fromkeys(("stt", "llm", "tts", "agent", "room"))
        await eval(compile(recipe, "live.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        return [await processes_audio(each) for each in (room_io.RoomOptions(), started["room_options"])]

    engine("detector", "caller")
    monkeypatch.setattr(AgentSession, "start", start)
    assert asyncio.run(run()) == [True, False]
