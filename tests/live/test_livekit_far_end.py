"""The far end in a real LiveKit session, whose audio output plays onto a line with echo."""

import asyncio
import time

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

from nulltest import InputError
from nulltest.audio.samples import to_int16
from nulltest.live import FrontEnd


def input_from(line, rate):
    from livekit import rtc
    from livekit.agents.voice import io

    chunks = line.microphone(50, rate, 0.05)

    class Input(io.AudioInput):
        async def __anext__(self):
            return rtc.AudioFrame(await anext(chunks), rate, 1, rate // 20)

    return Input(label="line")


def output_onto(line, ready_at=0):
    from livekit.agents.voice import io

    class Output(io.AudioOutput):
        held, playing, captured_s = None, False, 0

        async def capture_frame(self, frame):
            await super().capture_frame(frame)
            await asyncio.sleep(ready_at - line.now())
            if self.held is None:
                line.play(frame.data)
            else:
                self.held += bytes(frame.data)
            self.captured_s += frame.duration
            if not self.playing:
                self.playing = True
                self.on_playback_started(created_at=time.time())

        def flush(self):
            super().flush()
            self.waiting = asyncio.create_task(self.finish_in_time())

        async def finish_in_time(self):
            while self.playing and (self.held or line.queued_s()):
                await asyncio.sleep(0.01)
            self.finish(interrupted=False)

        def finish(self, interrupted):
            if self.playing:
                self.playing = False
                self.on_playback_finished(playback_position=self.captured_s, interrupted=interrupted)

        def clear_buffer(self):
            line.clear()
            self.held = self.held and b""
            self.finish(interrupted=True)

        def pause(self):
            self.held = line.clear() if self.held is None else self.held

        def resume(self):
            line.play(self.held or b"")
            self.held = None

    return Output(label="line", capabilities=io.AudioOutputCapabilities(pause=True), sample_rate=AGENT_RATE)


async def said(audio):
    from livekit import rtc

    for part in np.array_split(to_int16(audio.samples), 7):
        yield rtc.AudioFrame(part.tobytes(), audio.rate, 1, len(part))


def greeter(greeting):
    from livekit.agents import Agent

    class Greeter(Agent):
        async def on_enter(self):
            self.greeting = self.session.say("Hello.", audio=said(greeting))

    return Greeter(instructions="")


def session_with(vad):
    from livekit.agents import AgentSession

    handling = {"turn_detection": "vad", "interruption": {"mode": "vad"}}
    return AgentSession(vad=vad, turn_handling=handling, aec_warmup_duration=None)


async def started(detector, line, output, greeting, rate=24_000, has_far_end=True):
    from nulltest.live.livekit import FrontEndVAD

    vad = FrontEndVAD(lambda: FrontEnd(vad=detector))
    session = session_with(vad)
    if has_far_end:
        vad.hear_far_end(session)
    session.input.audio, session.output.audio = input_from(line, rate), output
    await session.start(greeter(greeting))
    return session


@pytest.mark.parametrize("rate", [8000, 24_000])
def test_the_detector_gets_what_was_played_across_a_late_start_a_pause_and_an_interruption(rate):
    detector = Records()

    async def run():
        line = Line()
        session = await started(detector, line, output_onto(line, ready_at=1), hum(20, 22_050), rate)
        for moment, act in (
            (2, lambda: session.output.audio.pause()),
            (3, lambda: session.output.audio.resume()),
            (4, session.interrupt),
            (5, lambda: session.say("So.", audio=said(hum(1, 16_000, seed=1)))),
        ):
            await asyncio.sleep(moment - line.now())
            act()
        await asyncio.sleep(2)
        await session.aclose()

    run_on_a_quick_clock(run())
    delays = echo_delays(detector)
    assert len(delays) >= 9 and delays == [pytest.approx(ECHO_S - 0.01, abs=0.015)] * len(delays)
    assert seconds_of_sound(detector.far_blocks) == pytest.approx(3.4, abs=0.2)


def test_it_follows_a_rooms_output_which_drops_its_queue_at_each_pause():
    """In real time, as the room's audio source is native code. Only the server's part is left out."""
    from livekit import rtc
    from livekit.agents.voice.room_io._output import _ParticipantAudioOutput

    detector = Records()

    async def run():
        line = Line()
        output = _ParticipantAudioOutput(
            rtc.Room(),
            sample_rate=AGENT_RATE,
            num_channels=1,
            track_publish_options=rtc.TrackPublishOptions(),
        )
        source = output._audio_source
        capture, clear = source.capture_frame, source.clear_queue
        source.capture_frame = lambda frame: line.play(frame.data) or capture(frame)
        source.clear_queue = lambda: (line.clear(), clear())
        output.subscribed.set_result(None)
        output._forwarding_task = asyncio.create_task(output._forward_audio())
        session = await started(detector, line, output, hum(20, AGENT_RATE))
        for _ in range(2):
            await asyncio.sleep(0.5)
            session.output.audio.pause()
            await asyncio.sleep(0.2)
            session.output.audio.resume()
        await asyncio.sleep(1.2)
        await session.aclose()
        await output.aclose()

    asyncio.run(run())
    # Were the dropped audio not skipped, the far end would by now come after its echo.
    assert 0 < [delay for delay in echo_delays(detector) if delay is not None][-1] < 0.55


def test_a_flush_drops_speech_and_leaves_the_detector_what_it_has_learned():
    from livekit import rtc

    from nulltest.live.livekit import FrontEndVAD

    class Counts(Records):
        resets = 0

        def reset(self):
            self.resets += 1

        def process(self, block, far_end):
            return float(self.resets == 1)

    async def run():
        stream = FrontEndVAD(lambda: FrontEnd(vad=Counts(), sample_rate=8000)).stream()
        for _ in range(2):
            stream.push_frame(rtc.AudioFrame(bytes(5120), 8000, 1, 2560))
            stream.flush()
        stream.end_input()
        return [event async for event in stream if event.type != "inference_done"]

    found = [(each.type.value, each.timestamp, each.frames[0].duration) for each in asyncio.run(run())]
    assert found == [("start_of_speech", pytest.approx(0.064), pytest.approx(0.064))] * 2


def test_the_detector_keeps_the_call_when_another_agent_takes_over_and_not_into_the_next_session():
    from nulltest.live.livekit import FrontEndVAD

    detectors = []

    def make():
        detectors.append(Records())
        return FrontEnd(vad=detectors[-1], sample_rate=8000)

    async def call(vad):
        line, session = Line(), session_with(vad)
        vad.hear_far_end(session)
        session.input.audio, session.output.audio = input_from(line, 8000), output_onto(line)
        await session.start(greeter(hum(0.5, AGENT_RATE)))
        await asyncio.sleep(1.5)
        second = greeter(hum(0.5, AGENT_RATE, seed=1))
        session.update_agent(second)
        await asyncio.sleep(1.5)
        assert session.current_agent is second
        await session.aclose()

    async def run():
        vad = FrontEndVAD(make)
        await call(vad)
        await call(vad)

    run_on_a_quick_clock(run())
    assert [seconds_of_sound(each.far_blocks) for each in detectors] == [pytest.approx(1, abs=0.15)] * 2


def test_one_sessions_agent_never_reaches_anothers_detector():
    from nulltest.live.livekit import FrontEndVAD

    async def run():
        vad = FrontEndVAD(lambda: FrontEnd(vad=Records()))
        first = session_with(vad)
        vad.hear_far_end(first)
        await first.start(greeter(hum(0.1, AGENT_RATE)))
        with pytest.raises(InputError, match="Make a FrontEndVAD for each session"):
            vad.hear_far_end(session_with(vad))
        await first.aclose()
        vad.hear_far_end(session_with(vad))

    run_on_a_quick_clock(run())


@pytest.mark.parametrize("rate", [8000, 16_000])
def test_a_caller_interrupts_and_the_agents_echo_does_not(standard, rate):
    async def interrupted_at(has_far_end, seconds):
        (line, reply), moments = talk_over(standard), []
        session = await started("caller", line, output_onto(line), reply, rate, has_far_end)
        session.on("agent_state_changed", lambda event: moments.append((event.old_state, line.now())))
        await asyncio.sleep(seconds)
        stops = [moment for state, moment in moments if state == "speaking"]
        await session.aclose()
        return stops

    found = run_on_a_quick_clock(interrupted_at(True, BARGE_IN_S + 2))
    assert found == [pytest.approx(BARGE_IN_S + 1, abs=1)]
    assert run_on_a_quick_clock(interrupted_at(False, 3)), "This echo is no test of the far end."
