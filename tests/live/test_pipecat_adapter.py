"""The processor inside the real Pipecat, with no transport."""

import asyncio
import re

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
from support import engine, noisy_call

from nulltest.audio.samples import to_int16
from nulltest.live import FrontEnd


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
    assert heard == PCM.tobytes()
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


def through_pipecat(processor, sent, rate=16_000):
    """The frames that it sends down and up. Each frame waits for the one before, as in a call."""
    from pipecat.frames.frames import SystemFrame
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.pipeline.worker import PipelineParams
    from pipecat.tests.utils import SleepFrame, run_test

    paced = []
    for frame in sent:
        # Audio would overtake a control frame.
        paced += [frame] if isinstance(frame, SystemFrame) else [SleepFrame(0.5), frame, SleepFrame(0.5)]
    params = PipelineParams(audio_in_sample_rate=rate)
    return run_test(Pipeline([processor]), frames_to_send=paced, pipeline_params=params, start_timeout=30)


def pipecat_audio(samples, rate=16_000, user="caller"):
    from pipecat.frames.frames import UserAudioRawFrame

    size = rate * 32 // 1000
    chunks = to_int16(samples[: len(samples) // size * size]).reshape(-1, size)
    return [UserAudioRawFrame(chunk.tobytes(), rate, 1, user_id=user) for chunk in chunks]


def vad_edges(down):
    """Each VAD frame, after how many samples."""
    edges, samples = [], 0
    for frame in down:
        samples += getattr(frame, "num_frames", 0)
        if named := re.match("VADUser(Started|Stopped)", frame.name):
            edges.append((named[1], samples))
    return edges


def audio_of(user, frames):
    return b"".join(frame.audio for frame in frames if getattr(frame, "user_id", None) == user)


@pytest.mark.parametrize(
    ("rate", "update"),
    [
        (8000, None),
        (16_000, {"stop_secs": 2.0}),
        (16_000, {"confidence": 0.3, "start_secs": 0.1, "min_volume": 0.0}),
    ],
)
def test_it_speaks_when_pipecats_own_vad_does_at_8_khz_and_with_new_params(rate, update):
    from pipecat.audio.vad.silero import SileroVADAnalyzer
    from pipecat.audio.vad.vad_analyzer import VADParams
    from pipecat.frames.frames import VADParamsUpdateFrame
    from pipecat.processors.audio.vad_processor import VADProcessor

    from nulltest.live.pipecat import FrontEndProcessor

    def edges(processor):
        sent = pipecat_audio(noisy_call().at(rate).samples[: 14 * rate], rate)
        first = [VADParamsUpdateFrame(VADParams(**update))] if update else []
        down, _ = asyncio.run(through_pipecat(processor, first + sent, rate))
        return vad_edges(down), [frame.vad_params for frame in down if hasattr(frame, "vad_params")]

    engine("detector", "silero")
    ours = edges(FrontEndProcessor(FrontEnd(endpointer="pipecat:vad"), audio_idle_timeout=0))
    assert ours == edges(VADProcessor(vad_analyzer=SileroVADAnalyzer(), audio_idle_timeout=0))
    assert len(ours[0]) >= 2


def test_in_pipecat_each_participant_keeps_their_own_audio_and_state():
    from nulltest.live.pipecat import FrontEndProcessor

    def run(sent):
        processor = FrontEndProcessor(front_end("pipecat:vad"), audio_idle_timeout=0)
        return asyncio.run(through_pipecat(processor, sent))[0]

    caller, listener = pipecat_audio(noisy_call().samples[:128_000]), pipecat_audio(noise(8, 0.001), user="b")
    for frame in listener:
        frame.transport_source, frame.metadata = "microphone", {"seat": 2}
    alone = vad_edges(run(caller))
    down = run([frame for pair in zip(caller, listener, strict=True) for frame in pair])
    assert audio_of("caller", down) == audio_of("caller", caller)
    assert audio_of("b", down) == audio_of("b", listener)
    theirs = [frame for frame in down if getattr(frame, "user_id", None) == "b"]
    assert all((frame.transport_source, frame.metadata) == ("microphone", {"seat": 2}) for frame in theirs)
    assert vad_edges(frame for frame in down if getattr(frame, "user_id", None) != "b") == alone != []


def test_in_pipecat_a_participant_who_leaves_in_mid_speech_does_not_hold_the_turn():
    from nulltest.live.pipecat import FrontEndProcessor

    sent = pipecat_audio(noise(1)) + pipecat_audio(noise(8, 0), user="b")
    down, _ = asyncio.run(
        through_pipecat(FrontEndProcessor(FrontEnd(vad=ENERGY), audio_idle_timeout=5), sent)
    )
    (started, _), (stopped, samples) = vad_edges(down)
    assert (started, stopped) == ("Started", "Stopped") and samples / 16_000 == pytest.approx(6, abs=0.1)
    assert audio_of("caller", down) == audio_of("caller", sent)


@pytest.mark.parametrize("as_function", [False, True])
def test_in_pipecat_two_participants_never_share_an_engine_object(as_function):
    from pipecat.frames.frames import ErrorFrame

    from nulltest.live.pipecat import FrontEndProcessor

    def make():
        return FrontEnd(vad=engine("detector", "rms"))

    pairs = zip(pipecat_audio(noise(1, 0)), pipecat_audio(noise(1), user="b"), strict=True)
    sent = [frame for pair in pairs for frame in pair]
    processor = FrontEndProcessor(make if as_function else make(), audio_idle_timeout=30)
    down, up = asyncio.run(through_pipecat(processor, sent))
    errors = [frame.error for frame in up if isinstance(frame, ErrorFrame)]
    assert ["Give FrontEndProcessor a function" in error for error in errors] == (
        [] if as_function else [True]
    )
    assert bool(vad_edges(down)) == as_function and audio_of("b", down) == audio_of("b", sent)


def turn_stops_in_pipecat(front, sent, **options):
    """After how many seconds of audio Pipecat's strategy ends each turn."""
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.turns.user_turn_processor import UserTurnProcessor
    from pipecat.turns.user_turn_strategies import UserTurnStrategies

    from nulltest.live.pipecat import FrontEndProcessor, FrontEndStopStrategy

    async def run():
        strategies = UserTurnStrategies(stop=[FrontEndStopStrategy(wait_for_transcript=False)])
        turns = UserTurnProcessor(user_turn_strategies=strategies, user_turn_stop_timeout=60)
        return await through_pipecat(Pipeline([FrontEndProcessor(front, **options), turns]), sent)

    stops, samples = [], 0
    for frame in asyncio.run(run())[0]:
        samples += getattr(frame, "num_frames", 0)
        if frame.name.startswith("UserStoppedSpeaking"):
            stops.append(samples / 16_000)
    return stops


@pytest.mark.parametrize("endpointer", ["pipecat", "pipecat:vad"])
def test_pipecats_turns_end_where_the_front_ends_do(endpointer):
    samples, front = noisy_call().samples[: 600 * 512], front_end(endpointer)
    ends = [event.position for event in front.push(samples).events if event.kind == "turn_end"]
    stops = turn_stops_in_pipecat(front, pipecat_audio(samples), audio_idle_timeout=0)
    assert stops == pytest.approx(ends) and len(ends) >= 2


def test_pipecats_turn_ends_when_the_caller_mutes():
    from pipecat.tests.utils import SleepFrame

    sent = [*pipecat_audio(noise(0.96)), SleepFrame(2)]
    assert turn_stops_in_pipecat(FrontEnd(vad=ENERGY), sent, audio_idle_timeout=0.5) == [0.96]


def test_in_pipecat_it_does_not_wait_for_blocking_tool_calls():
    earlier = our_threads()  # A session of another test keeps its own until it is collected.
    from nulltest.live.pipecat import FrontEndProcessor

    processor, threads = FrontEndProcessor(FrontEnd(vad=ENERGY)), set()

    async def listen(free):
        @processor.event_handler("on_before_push_frame")
        def _(_, frame):
            if frame.name.startswith("VADUserStarted"):
                threads.update(our_threads() - earlier)
                free()

        return (await through_pipecat(processor, pipecat_audio(noise(1))))[0]

    assert vad_edges(while_tool_calls_fill_the_pool(listen))[0][0] == "Started" and threads
    assert_threads_end(threads)
