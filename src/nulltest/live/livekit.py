"""The front end as a LiveKit Agents VAD. Needs nulltest[livekit-agents]."""

import asyncio
from collections.abc import Callable

from livekit import rtc
from livekit.agents import vad

from nulltest.audio.samples import Samples, to_int16
from nulltest.base.errors import InputError
from nulltest.live.front_end import FrontEnd, Update

_TYPES = {"speech_start": vad.VADEventType.START_OF_SPEECH, "speech_end": vad.VADEventType.END_OF_SPEECH}


class FrontEndVAD(vad.VAD):
    """The enhancer sits inside the VAD, so the session's recognizer still gets the room's own audio.

    `make` builds a FrontEnd for each stream. LiveKit's own rules then end the turn.
    """

    def __init__(self, make: Callable[[], FrontEnd]) -> None:
        self._make, self._ready = make, [make()]  # One now, so that a bad name fails before any call.
        super().__init__(capabilities=vad.VADCapabilities(update_interval=self._ready[0].frame_seconds))

    def stream(self) -> vad.VADStream:
        ready = self._ready.pop() if self._ready else None
        return _Stream(self, (lambda: ready) if ready else self._make)


class _Stream(vad.VADStream):
    def __init__(self, parent: vad.VAD, make: Callable[[], FrontEnd]) -> None:
        self._make, self._since = make, 0.0
        super().__init__(parent)

    async def _main_task(self) -> None:
        front_end = await asyncio.to_thread(self._make)
        async for frame in self._input_ch:
            if not isinstance(frame, rtc.AudioFrame):
                self._send(await asyncio.to_thread(front_end.flush), front_end)
                self._since = 0.0
                continue
            if frame.num_channels != 1:
                raise InputError(f"The room gives {frame.num_channels} channels. Set num_channels to 1.")
            if frame.sample_rate != front_end.sample_rate:
                front_end.reset(frame.sample_rate)
            self._send(await asyncio.to_thread(front_end.push, frame.data), front_end)

    def _send(self, update: Update, front_end: FrontEnd) -> None:
        def send(
            kind: vad.VADEventType,
            position: float,
            speaking: bool,
            audio: Samples,
            changing: float = 0,
            score: float = 0,
        ) -> None:
            lasted, rate = position - self._since, front_end.sample_rate
            event = vad.VADEvent(
                type=kind,
                samples_index=round(position * rate),
                timestamp=position,
                speech_duration=lasted if speaking else 0.0,
                silence_duration=0.0 if speaking else lasted,
                frames=[rtc.AudioFrame(to_int16(audio).tobytes(), rate, 1, len(audio))] if len(audio) else [],
                probability=score,
                speaking=speaking,
                raw_accumulated_speech=(0.0 if changing else lasted) if speaking else changing,
                raw_accumulated_silence=changing if speaking else (0.0 if changing else lasted),
            )
            if kind == vad.VADEventType.END_OF_SPEECH:
                event.speech_duration = changing
            self._event_ch.send_nowait(event)

        events = [event for event in update.events if event.kind in _TYPES]

        def send_events(up_to: float) -> None:
            while events and events[0].position <= up_to:
                event = events.pop(0)
                spoken, self._since = event.since - self._since, event.since
                starts = event.kind == "speech_start"
                send(_TYPES[event.kind], event.position, starts, event.audio, 0 if starts else spoken)

        for index, frame in enumerate(update.frames):
            send_events(frame.position)
            own = slice(*(len(update.audio) * each // len(update.frames) for each in (index, index + 1)))
            send(
                vad.VADEventType.INFERENCE_DONE,
                frame.position,
                frame.speaking,
                update.audio[own],
                frame.changing,
                frame.score,
            )
        send_events(float("inf"))
