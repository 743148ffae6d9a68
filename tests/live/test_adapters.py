"""The adapters inside the real frameworks, with no server."""

import asyncio

import numpy as np
import pytest
from support import engine, noisy_call

from nulltest.audio.samples import to_int16
from nulltest.live import FrontEnd

PCM = to_int16(noisy_call().at(24_000).samples[: 9 * 24_000])


def front_end(endpointer):
    return FrontEnd("wiener", "silero:faster-whisper", endpointer)


def expected(endpointer):
    front = front_end(endpointer)
    front.reset(24_000)
    return [event for event in front.push(PCM).events if event.kind.startswith("speech")]


def test_in_pipecat_the_recognizer_gets_raw_audio_and_pipecats_strategies_get_the_turns():
    from pipecat.frames import frames
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.tests.utils import SleepFrame, run_test
    from pipecat.turns.user_turn_processor import UserTurnProcessor

    from nulltest.live.pipecat import FrontEndProcessor

    async def run():
        pipeline = Pipeline([FrontEndProcessor(front_end("pipecat:vad")), UserTurnProcessor()])
        sent = [frames.InputAudioRawFrame(chunk.tobytes(), 24_000, 1) for chunk in PCM.reshape(-1, 480)]
        return (await run_test(pipeline, frames_to_send=[*sent, SleepFrame(0.1)], start_timeout=30))[0]

    down = asyncio.run(run())
    heard = b"".join(frame.audio for frame in down if isinstance(frame, frames.InputAudioRawFrame))
    assert PCM.tobytes().startswith(heard) and len(heard) > 0.98 * PCM.nbytes
    kinds = {
        frames.VADUserStartedSpeakingFrame: "speech_start",
        frames.VADUserStoppedSpeakingFrame: "speech_end",
    }
    assert (
        [kinds[type(frame)] for frame in down if type(frame) in kinds]
        == [event.kind for event in expected("pipecat:vad")]
        != []
    )
    assert any(isinstance(frame, frames.UserStartedSpeakingFrame) for frame in down)


def test_in_pipecat_speech_ends_when_the_caller_mutes():
    from pipecat.frames import frames
    from pipecat.tests.utils import SleepFrame, run_test

    from nulltest.live.pipecat import FrontEndProcessor

    async def run():
        processor = FrontEndProcessor(front_end("pipecat:vad"), audio_idle_timeout=0.3)
        sent = [frames.InputAudioRawFrame(PCM[:60_000].tobytes(), 24_000, 1), SleepFrame(2)]
        return (await run_test(processor, frames_to_send=sent, start_timeout=30))[0]

    names = [type(frame).__name__ for frame in asyncio.run(run())]
    assert [name for name in names if "VAD" in name] == [
        "VADUserStartedSpeakingFrame",
        "VADUserStoppedSpeakingFrame",
    ]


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


def test_its_livekit_events_carry_the_durations_that_livekits_own_do():
    from livekit import rtc
    from livekit.plugins import silero

    from nulltest.live.livekit import FrontEndVAD

    async def events(vad):
        stream = vad.stream()
        for chunk in to_int16(noisy_call().samples[: 280 * 512]).reshape(-1, 512):
            stream.push_frame(rtc.AudioFrame(chunk.tobytes(), 16_000, 1, 512))
        stream.end_input()
        found = [event async for event in stream]
        edges = [each for each in found if each.type != "inference_done"]
        # A session interrupts the agent on the first frame that has this much speech.
        barge_in = next(
            each for each in found if each.type == "inference_done" and each.speech_duration >= 0.5
        )
        return [
            value
            for each in (*edges, barge_in)
            for value in (each.timestamp, each.speech_duration, each.silence_duration)
        ]

    engine("detector", "silero")
    ours = asyncio.run(events(FrontEndVAD(lambda: FrontEnd(endpointer="livekit:plugin"))))
    assert ours == pytest.approx(asyncio.run(events(silero.VAD.load()))) and len(ours) >= 9
