"""The front end as a Pipecat processor. Needs nulltest[pipecat]."""

import asyncio
from dataclasses import replace
from typing import Any

import numpy as np
from pipecat.audio.vad.vad_analyzer import VADAnalyzer, VADParams, VADState
from pipecat.frames.frames import Frame, InputAudioRawFrame
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameDirection

from nulltest.audio.samples import to_int16
from nulltest.base.errors import InputError
from nulltest.live.front_end import FrontEnd


class _Decided(VADAnalyzer):
    """Repeats what the front end decided, so that Pipecat's own controller makes the frames and keeps the timers."""

    speaking = False

    def num_frames_required(self) -> int:
        return 1

    def voice_confidence(self, buffer: bytes) -> float:
        return float(self.speaking)

    async def analyze_audio(self, buffer: bytes) -> VADState:
        return VADState.SPEAKING if self.speaking else VADState.QUIET


class FrontEndProcessor(VADProcessor):
    """Goes straight after the transport's input, in place of both its audio filter and a VAD analyzer.

    It passes on the recognizer's audio and Pipecat's VAD frames. Pipecat's own strategies then end the turn.
    """

    def __init__(self, front_end: FrontEnd, **options: Any) -> None:
        times = {
            "start_secs": front_end.settings.start_ms / 1000,
            "stop_secs": front_end.settings.silence_ms / 1000,
        }
        self._front_end, self._decided = front_end, _Decided(params=VADParams(**times))
        super().__init__(vad_analyzer=self._decided, **options)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        if not isinstance(frame, InputAudioRawFrame):
            await super().process_frame(frame, direction)
            return
        if frame.num_channels != 1:
            raise InputError(
                f"The transport gives {frame.num_channels} channels. Set audio_in_channels to 1."
            )
        if frame.sample_rate != self._front_end.sample_rate:
            await asyncio.to_thread(self._front_end.reset, frame.sample_rate)
        update = await asyncio.to_thread(self._front_end.push, frame.audio)
        for heard, audio in zip(
            update.frames, np.array_split(update.audio, len(update.frames) or 1), strict=False
        ):
            part = replace(frame, audio=to_int16(audio).tobytes())
            part.transport_source, self._decided.speaking = frame.transport_source, heard.speaking
            await super().process_frame(part, direction)
