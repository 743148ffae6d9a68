"""The front end as a LiveKit Agents VAD. Needs nulltest[livekit-agents]."""

import asyncio
import functools
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from livekit import rtc
from livekit.agents import AgentSession, vad

from nulltest.audio.samples import Samples, to_int16
from nulltest.base.errors import InputError
from nulltest.live.front_end import FrontEnd
from nulltest.live.livekit_far_end import FarEndOutput, chain_of
from nulltest.live.playout import FarEnd, Playout
from nulltest.live.updates import Event, Frame, Update

_SLOW_SECONDS = 0.2  # For one frame. LiveKit's own VAD warns at the same point.
_log = logging.getLogger(__name__)


class FrontEndVAD(vad.VAD):
    """The enhancer sits inside the VAD, so the session's recognizer still gets the room's own audio.

    `make` builds a FrontEnd for each stream. LiveKit's own rules then end the turn.
    """

    def __init__(self, make: Callable[[], FrontEnd]) -> None:
        first = make()  # One now, so that a bad name fails before any call.
        self._make, self._ready = make, [first]
        self._settings = first.settings
        self._changes: dict[str, float] = {}
        self._playout = Playout()
        self._session: AgentSession[Any] | None = None  # Whose agent is on the playout.
        # A session starts a new stream when it hands over to another agent, and the call goes on.
        self._handed_over: list[_Hearing] | None = None
        super().__init__(capabilities=vad.VADCapabilities(update_interval=first.frame_seconds))

    @property
    def model(self) -> str:
        return "front-end"

    @property
    def provider(self) -> str:
        return "nulltest"

    @property
    def min_silence_duration(self) -> float:
        """A session checks it against the silence that its turn detector needs."""
        return self._changes.get("silence_ms", self._settings.silence_ms) / 1000

    def hear_far_end(self, session: AgentSession[Any]) -> None:
        """Gives every front end the audio that the session's agent plays. Call it before the session starts."""
        if self._session not in (None, session):
            raise InputError(
                "This VAD hears the agent of another session. Make a FrontEndVAD for each session."
            )
        self._session, self._handed_over = session, []

        # A session gets its output as it starts, and may greet the caller before `start` returns.
        def join_output(_: object) -> None:
            output = session.output.audio
            if output is not None and not any(
                isinstance(each, FarEndOutput) and each.playout is self._playout for each in chain_of(output)
            ):
                session.output.audio = FarEndOutput(self._playout, output)

        def leave(_: object) -> None:
            self._playout.stop()
            self._session, self._handed_over = None, None

        session.on("speech_created", join_output)
        session.on("close", leave)

    def update_options(
        self,
        *,
        min_speech_duration: float | None = None,
        min_silence_duration: float | None = None,
        prefix_padding_duration: float | None = None,
        activation_threshold: float | None = None,
        deactivation_threshold: float | None = None,
    ) -> None:
        """As on LiveKit's own VAD, it also reaches the streams that are running."""
        times = {
            "start_ms": min_speech_duration,
            "silence_ms": min_silence_duration,
            "prefix_ms": prefix_padding_duration,
        }
        changes = self._changes | {key: 1000 * each for key, each in times.items() if each is not None}
        if activation_threshold is not None:
            changes["threshold"] = activation_threshold
            changes.setdefault("leave_threshold", self._settings.leave)  # LiveKit leaves it where it was.
        if deactivation_threshold is not None:
            changes["leave_threshold"] = deactivation_threshold
        self._changes = changes

    def stream(self) -> vad.VADStream:
        ready = self._ready.pop() if self._ready else None
        make = (lambda: ready) if ready else self._make
        return _Stream(self, make, lambda: self._changes, FarEnd(self._playout), self._handed_over)


class _Hearing(NamedTuple):
    """A front end keeps its thread, which may still be at work for a stream that was cancelled."""

    front_end: FrontEnd
    thread: ThreadPoolExecutor


class _Stream(vad.VADStream):
    def __init__(
        self,
        parent: vad.VAD,
        make: Callable[[], FrontEnd],
        changes: Callable[[], dict[str, float]],
        far_end: FarEnd,
        handed_over: list[_Hearing] | None,
    ) -> None:
        """`handed_over` holds what the earlier streams of this call left. None if the call is not known."""
        self._make, self._changes, self._far_end = make, changes, far_end
        self._handed_over = handed_over
        super().__init__(parent)

    async def _main_task(self) -> None:
        hearing, is_sound = await self._take_over(), True
        try:
            await self._listen(*hearing)
        except Exception:
            is_sound = False
            raise
        finally:
            if is_sound and self._handed_over is not None and hearing.front_end.takes_far_end:
                hearing.thread.submit(hearing.front_end.drop_speech)
                self._handed_over.append(hearing)
            else:
                hearing.thread.shutdown(wait=False)

    async def _take_over(self) -> _Hearing:
        if self._handed_over:
            return self._handed_over.pop()
        # asyncio's own pool is shared with the agent's tool calls, which can fill it.
        thread = ThreadPoolExecutor(1, thread_name_prefix="nulltest.live")
        return _Hearing(await asyncio.get_running_loop().run_in_executor(thread, self._make), thread)

    async def _listen(self, front_end: FrontEnd, thread: ThreadPoolExecutor) -> None:
        in_thread = functools.partial(asyncio.get_running_loop().run_in_executor, thread)
        segment = await in_thread(_Segment, front_end)
        obeyed: dict[str, float] = {}
        async for frame in self._input_ch:
            if not isinstance(frame, rtc.AudioFrame):
                # A session flushes while the caller may still be speaking, so this is no end of speech.
                # An engine that takes a far end keeps what it has learned of the call, such as its echo.
                await in_thread(front_end.drop_speech if front_end.takes_far_end else front_end.reset)
                segment = _Segment(front_end)
                continue
            if frame.num_channels != 1:
                raise InputError(f"The room gives {frame.num_channels} channels. Set num_channels to 1.")
            if frame.sample_rate != front_end.sample_rate:
                self._send(segment.events(await in_thread(front_end.flush), 0.0))
                await in_thread(front_end.reset, frame.sample_rate)
                segment = _Segment(front_end)
            if self._changes() != obeyed:
                obeyed = self._changes()
                await in_thread(front_end.retune, front_end.settings.model_copy(update=obeyed))
            begun, samples = time.perf_counter(), np.frombuffer(frame.data, np.int16)
            far = self._far_end.beside(len(samples), frame.sample_rate) if front_end.takes_far_end else None
            update = await in_thread(front_end.push, samples, far)
            self._send(segment.events(update, time.perf_counter() - begun))

    def _send(self, events: Iterator[vad.VADEvent]) -> None:
        for event in events:
            self._event_ch.send_nowait(event)


class _Segment:
    """Turns a front end's updates into LiveKit's events, from one flush to the next."""

    def __init__(self, front_end: FrontEnd) -> None:
        self._front_end = front_end
        self._speaking = False
        self._origin = front_end.position  # LiveKit's times start again at a flush.
        self._since = self._origin  # Where that speech or silence began.
        self._voiced_seconds = self._quiet_seconds = 0.0  # Of the latest frames in a row.
        self._unreported_seconds = 0.0  # Of work on chunks that completed no frame.

    def events(self, update: Update, work_seconds: float) -> Iterator[vad.VADEvent]:
        self._unreported_seconds += work_seconds
        edges = [event for event in update.events if event.kind in ("speech_start", "speech_end")]
        if update.frames:
            seconds = self._unreported_seconds / len(update.frames)
            self._unreported_seconds = 0.0
            if seconds > _SLOW_SECONDS:
                _log.warning("The front end is slower than real time: a frame took %.0f ms.", 1000 * seconds)
            for frame, audio in zip(
                update.frames, np.array_split(update.audio, len(update.frames)), strict=True
            ):
                yield self._inference(frame, audio, seconds)
                while edges and edges[0].position <= frame.position:
                    yield self._edge(edges.pop(0))
        yield from map(self._edge, edges)

    def _inference(self, frame: Frame, audio: Samples, seconds: float) -> vad.VADEvent:
        """As from LiveKit's own VAD, it holds the state from before this frame's score."""
        event = self._event(vad.VADEventType.INFERENCE_DONE, frame.position, audio)
        event.probability = frame.score
        event.inference_duration = seconds
        event.raw_accumulated_speech = self._voiced_seconds
        event.raw_accumulated_silence = self._quiet_seconds
        is_voiced = frame.changing == 0 if frame.speaking else frame.changing > 0
        self._voiced_seconds = self._voiced_seconds + self._front_end.frame_seconds if is_voiced else 0.0
        self._quiet_seconds = 0.0 if is_voiced else self._quiet_seconds + self._front_end.frame_seconds
        return event

    def _edge(self, edge: Event) -> vad.VADEvent:
        lasted = edge.since - self._since
        self._speaking = edge.kind == "speech_start"
        self._since = edge.since
        if self._speaking:
            return self._event(vad.VADEventType.START_OF_SPEECH, edge.position, edge.audio)
        event = self._event(vad.VADEventType.END_OF_SPEECH, edge.position, edge.audio)
        event.speech_duration = lasted
        return event

    def _event(self, kind: vad.VADEventType, position: float, audio: Samples) -> vad.VADEvent:
        lasted, rate = position - self._since, self._front_end.sample_rate
        return vad.VADEvent(
            type=kind,
            samples_index=round((position - self._origin) * self._front_end.detector_rate),
            timestamp=position - self._origin,
            speech_duration=lasted if self._speaking else 0.0,
            silence_duration=0.0 if self._speaking else lasted,
            frames=[rtc.AudioFrame(to_int16(audio).tobytes(), rate, 1, len(audio))] if len(audio) else [],
            speaking=self._speaking,
        )
