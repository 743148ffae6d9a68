"""The far end in a real Pipecat pipeline, whose output transport plays onto a line with echo."""

import asyncio
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from fixtures.far_end_engines import Records
from phone_line import (
    AGENT_RATE,
    BARGE_IN_S,
    ECHO_S,
    Line,
    echo_delays,
    hum,
    run_on_a_quick_clock,
    seconds_of_sound,
    talk_over,
)
from support import ROOT, noisy_call

from nulltest.audio.samples import to_int16
from nulltest.live import FrontEnd
from nulltest.live.file import FrontEndFile


def output_onto(line, queue_s):
    """With no queue, a write returns once its audio has been played, which is the latest that any transport does."""
    from pipecat.frames.frames import InterruptionFrame
    from pipecat.transports.base_output import BaseOutputTransport
    from pipecat.transports.base_transport import TransportParams

    class Output(BaseOutputTransport):
        async def start(self, frame):
            await super().start(frame)
            await self.set_transport_ready(frame)

        async def process_frame(self, frame, direction):
            await super().process_frame(frame, direction)
            if isinstance(frame, InterruptionFrame):
                line.clear()

        async def write_audio_frame(self, frame):
            line.play(frame.audio)
            await asyncio.sleep(line.queued_s() - queue_s - 0.001)
            return True

    return Output(
        TransportParams(
            audio_out_enabled=True, audio_out_sample_rate=AGENT_RATE, audio_out_end_silence_secs=0
        )
    )


def said(audio):
    from pipecat.frames.frames import TTSAudioRawFrame, TTSStoppedFrame

    parts = np.array_split(to_int16(audio.samples), 7)
    return [*(TTSAudioRawFrame(part.tobytes(), audio.rate, 1) for part in parts), TTSStoppedFrame()]


async def call(processors, line, script, seconds, rate, users=("caller",)):
    """`script` holds the frames to send at each moment. Returns when the agent was interrupted."""
    from pipecat.frames.frames import EndFrame, InterruptionFrame, UserAudioRawFrame
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.pipeline.worker import PipelineParams, PipelineWorker
    from pipecat.processors.frame_processor import FrameProcessor
    from pipecat.workers.runner import WorkerRunner

    interruptions = []

    class Watcher(FrameProcessor):
        async def process_frame(self, frame, direction):
            await super().process_frame(frame, direction)
            if isinstance(frame, InterruptionFrame):
                interruptions.append(line.now())
            await self.push_frame(frame, direction)

    async def talk():
        async for chunk in line.microphone(seconds, rate, 0.02):
            await worker.queue_frames([UserAudioRawFrame(chunk, rate, 1, user_id=user) for user in users])
            for moment in [moment for moment in script if moment <= line.now()]:
                await worker.queue_frames(script.pop(moment))
        await worker.queue_frame(EndFrame())

    params = PipelineParams(audio_in_sample_rate=rate)
    worker = PipelineWorker(Pipeline([*processors, Watcher()]), params=params, enable_rtvi=False)
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await asyncio.gather(runner.run(), talk())
    return interruptions


@pytest.mark.parametrize(("rate", "queue_s"), [(8000, 0), (16_000, 1), (48_000, 0.04)])
def test_each_participants_detector_gets_what_was_played_before_its_echo(rate, queue_s):
    from pipecat.frames.frames import InterruptionFrame

    from nulltest.live.pipecat import FrontEndProcessor

    detectors = []

    def make():
        detectors.append(Records())
        return FrontEnd(vad=detectors[-1])

    async def run():
        line, front_end = Line(), FrontEndProcessor(make)
        script = {0.5: said(hum(20, 22_050)), 2: [InterruptionFrame()], 3: said(hum(1, 22_050, seed=1))}
        await call([front_end, output_onto(line, queue_s), front_end.far_end()], line, script, 5, rate, "ab")

    run_on_a_quick_clock(run())
    assert len(detectors) == 2
    for detector in detectors:
        delays = echo_delays(detector)
        assert len(delays) >= 8 and delays == [pytest.approx(ECHO_S - 0.03, abs=0.04)] * len(delays)
        assert seconds_of_sound(detector.far_blocks) == pytest.approx(2.6, abs=0.2)


def test_an_echo_canceller_gets_it_too():
    from nulltest.live.pipecat import FrontEndProcessor

    def echo_left(has_far_end):
        async def run():
            line = Line()
            front_end = FrontEndProcessor(FrontEnd("echo-canceller", vad=detector))
            far_end = [front_end.far_end()] if has_far_end else []
            script = {0.2: said(hum(4, AGENT_RATE))}
            await call([front_end, output_onto(line, 0.04), *far_end], line, script, 4, 8000)

        detector = Records()
        run_on_a_quick_clock(run())
        return np.std(detector.blocks[-30:-5])

    assert echo_left(True) < 0.2 * echo_left(False)


def pipeline_of_the_manual(line, has_far_end):
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.processors.aggregators import llm_response_universal as aggregators
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.processors.filters.identity_filter import IdentityFilter
    from pipecat.turns.user_turn_strategies import UserTurnStrategies

    (recipe,) = re.findall(
        r"```python\n(from nulltest.live.pipecat.*?)```", (ROOT / "docs/live.md").read_text(), re.S
    )
    names = {name: IdentityFilter() for name in ("stt", "llm", "tts")} | {
        "transport": SimpleNamespace(input=IdentityFilter, output=lambda: output_onto(line, 0)),
        "context": LLMContext(),
        **{each.__name__: each for each in (FrontEnd, Pipeline, UserTurnStrategies)},
        **vars(aggregators),
    }
    exec(recipe if has_far_end else recipe.replace("front_end.far_end(),", ""), names)
    return names["pipeline"]


def test_with_the_manuals_pipeline_a_caller_interrupts_and_the_agents_echo_does_not(standard):
    async def interruptions(has_far_end, seconds):
        line, reply = talk_over(standard)
        return await call(
            [pipeline_of_the_manual(line, has_far_end)], line, {0.5: said(reply)}, seconds, 8000
        )

    found = run_on_a_quick_clock(interruptions(True, BARGE_IN_S + 2))
    assert found == [pytest.approx(BARGE_IN_S + 1, abs=1)]
    assert run_on_a_quick_clock(interruptions(False, 3)), "This echo is no test of the far end."


@pytest.mark.parametrize("rate", [16_000, 24_000, 44_100])
def test_a_tuned_file_with_the_caller_detector_hears_a_caller_with_no_far_end(standard, rate):
    from nulltest.live.pipecat import FrontEndProcessor

    async def run():
        from pipecat.turns.user_turn_processor import UserTurnProcessor

        front_end = FrontEndProcessor(FrontEnd.from_file("front-end.yaml"))
        return await call([front_end, UserTurnProcessor()], Line(noisy_call()), {}, 2, rate)

    Path("front-end.yaml").write_text(FrontEndFile(vad="caller", endpointer="pipecat:vad").text())
    found = run_on_a_quick_clock(run())
    assert found == [pytest.approx(1.25, abs=0.75)]
