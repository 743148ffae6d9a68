"""The front end as a Pipecat processor. Needs nulltest[pipecat]."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from pipecat.audio.vad.vad_analyzer import VADAnalyzer, VADParams, VADState
from pipecat.frames.frames import EndFrame, Frame, InputAudioRawFrame, VADParamsUpdateFrame
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

from nulltest.audio.samples import Samples, to_int16
from nulltest.base.errors import InputError
from nulltest.live.front_end import FrontEnd
from nulltest.live.pipecat_far_end import FarEndProcessor
from nulltest.live.pipecat_turns import TURN_KEY, FrontEndStopStrategy, Turn
from nulltest.live.playout import FarEnd, Playout

__all__ = ["FrontEndProcessor", "FrontEndStopStrategy"]

Result = TypeVar("Result")
Source = tuple[str | None, str | None]  # A participant, and which of their tracks.


class _Decided(VADAnalyzer):
    """Repeats what the front end decided, so that Pipecat's own controller makes the frames and keeps the timers."""

    speaking = False

    def num_frames_required(self) -> int:
        return 1

    def voice_confidence(self, buffer: bytes) -> float:
        return float(self.speaking)

    async def analyze_audio(self, buffer: bytes) -> VADState:
        return VADState.SPEAKING if self.speaking else VADState.QUIET


@dataclass
class _Track:
    front_end: FrontEnd
    far_end: FarEnd
    latest: InputAudioRawFrame
    direction: FrameDirection
    heard_until: float = 0.0  # On the processor's clock.
    speaking: bool = False
    has_turn: bool = False

    def frame_of(self, audio: Samples) -> InputAudioRawFrame:
        frame = replace(self.latest, audio=to_int16(audio).tobytes())
        frame.pts = self.latest.pts
        frame.metadata = dict(self.latest.metadata)
        frame.transport_source = self.latest.transport_source
        frame.transport_destination = self.latest.transport_destination
        return frame


class FrontEndProcessor(VADProcessor):
    """Goes straight after the transport's input, in place of both its audio filter and a VAD analyzer.

    It passes on the recognizer's audio and Pipecat's VAD frames. A stop strategy then ends the turn.
    Each participant's track has a front end of its own, and the user is speaking while anyone is.
    """

    def __init__(
        self, front_end: FrontEnd | Callable[[], FrontEnd], *, audio_idle_timeout: float = 1.0, **options: Any
    ) -> None:
        first = front_end if isinstance(front_end, FrontEnd) else front_end()
        self._make = first.another if isinstance(front_end, FrontEnd) else front_end
        self._spare = [first]
        self._tracks: dict[Source, _Track] = {}
        self._unheard: set[Source] = set()
        self._playout = Playout()
        self._turn = Turn.ENDED
        self._tuned = self._settings = first.settings
        # In seconds of audio, so that a backlog of frames makes nobody seem idle.
        self._room_clock = 0.0
        self._idle_seconds = audio_idle_timeout
        self._last_busy = time.monotonic()
        # asyncio's own pool is shared with the agent's tool calls, which can fill it.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="nulltest.live")
        # Pipecat gives audio and control frames to different tasks.
        self._lock = asyncio.Lock()
        self._decided = _Decided(
            params=VADParams(
                confidence=first.settings.threshold,
                start_secs=first.settings.start_ms / 1000,
                stop_secs=first.settings.silence_ms / 1000,
                min_volume=first.settings.min_volume,
            )
        )
        super().__init__(vad_analyzer=self._decided, audio_idle_timeout=audio_idle_timeout, **options)

    def far_end(self) -> FrameProcessor:
        """Goes straight after the transport's output. It gives every front end the audio that the agent plays."""
        return FarEndProcessor(self._playout)

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        self._thread.shutdown(wait=False)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        if isinstance(frame, InputAudioRawFrame):
            async with self._lock:
                await self._hear(frame, direction)
                self._last_busy = time.monotonic()
            return
        if isinstance(frame, VADParamsUpdateFrame):
            self._obey(frame.params)
        elif isinstance(frame, EndFrame):
            async with self._lock:
                for source in list(self._tracks):
                    await self._close(source)
        await super().process_frame(frame, direction)

    def _obey(self, params: VADParams) -> None:
        """Each front end takes the settings with its next audio."""
        keeps_threshold = params.confidence == self._tuned.threshold
        self._settings = self._tuned.model_copy(
            update={
                "threshold": params.confidence,
                "leave_threshold": self._tuned.leave_threshold if keeps_threshold else None,
                "start_ms": 1000 * params.start_secs,
                "silence_ms": 1000 * params.stop_secs,
                "min_volume": params.min_volume,
            }
        )

    async def _hear(self, frame: InputAudioRawFrame, direction: FrameDirection) -> None:
        if frame.num_channels != 1:
            raise InputError(
                f"The transport gives {frame.num_channels} channels. Set audio_in_channels to 1."
            )
        source = (getattr(frame, "user_id", None), frame.transport_source)
        await self._close_idle_tracks(but=source)
        if source in self._tracks and self._tracks[source].latest.sample_rate != frame.sample_rate:
            await self._close(source)
        track = self._tracks.get(source) or await self._open(source, frame, direction)
        if track is None:
            self._room_clock += frame.num_frames / frame.sample_rate
            await self.push_frame(frame, direction)
            return
        track.latest = frame
        track.heard_until = max(track.heard_until + frame.num_frames / frame.sample_rate, self._room_clock)
        self._room_clock = track.heard_until
        if track.front_end.settings is not self._settings:
            await self._in_thread(track.front_end.retune, self._settings)
        samples = np.frombuffer(frame.audio, "<i2")
        far = track.far_end.beside(len(samples), frame.sample_rate) if track.front_end.takes_far_end else None
        update = await self._in_thread(track.front_end.push, samples, far)
        parts = np.array_split(update.audio, len(update.frames) or 1)
        turns = {each.position: each.kind for each in update.events if each.kind.startswith("turn")}
        for heard, audio in zip(update.frames, parts, strict=False):
            track.speaking = heard.speaking
            if heard.position in turns:
                track.has_turn = turns[heard.position] == "turn_start"
            part, turn = track.frame_of(audio), self._turn_of_all()
            if turn is not self._turn:
                self._turn = part.metadata[TURN_KEY] = turn
            self._decided.speaking = turn is Turn.SPEAKING
            await super().process_frame(part, direction)

    def _turn_of_all(self) -> Turn:
        if any(track.speaking for track in self._tracks.values()):
            return Turn.SPEAKING
        return Turn.PAUSED if any(track.has_turn for track in self._tracks.values()) else Turn.ENDED

    async def _open(
        self, source: Source, frame: InputAudioRawFrame, direction: FrameDirection
    ) -> _Track | None:
        far_end = FarEnd(self._playout)  # First, as audio piles up while a front end is built.
        if self._spare:
            front_end: FrontEnd | None = self._spare.pop()
        elif source in self._unheard:
            return None
        else:
            front_end = await self._in_thread(self._make)
        if front_end is None:
            self._unheard.add(source)
            await self.push_error(
                "A second participant's audio passes unheard, because the front end's engines are objects, "
                "which cannot be shared. Give FrontEndProcessor a function that builds a new FrontEnd."
            )
            return None
        await self._in_thread(front_end.reset, frame.sample_rate)
        self._tracks[source] = _Track(front_end, far_end, frame, direction)
        return self._tracks[source]

    async def _close_idle_tracks(self, but: Source) -> None:
        """Someone who mutes or leaves in mid-speech would otherwise hold the turn while the others are heard."""
        if self._idle_seconds <= 0:
            return
        all_were_idle = time.monotonic() - self._last_busy > self._idle_seconds
        for source, track in list(self._tracks.items()):
            if source != but and (all_were_idle or self._room_clock - track.heard_until > self._idle_seconds):
                await self._close(source)

    async def _close(self, source: Source) -> None:
        """Passes on the audio that its front end still holds."""
        track = self._tracks.pop(source)
        update = await self._in_thread(track.front_end.flush)
        self._spare.append(track.front_end)
        if len(update.audio):
            await self.push_frame(track.frame_of(update.audio), track.direction)

    async def _in_thread(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
