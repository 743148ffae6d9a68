"""The front end as a Pipecat processor. Needs nulltest[pipecat]."""

import asyncio
from typing import Any

from pipecat.frames.frames import (
    Frame,
    InputAudioRawFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

from nulltest.audio.samples import to_int16
from nulltest.base.errors import InputError
from nulltest.live.front_end import FrontEnd


class FrontEndProcessor(FrameProcessor):
    """Goes straight after the transport's input, in place of both its audio filter and a VAD analyzer.

    It passes on the recognizer's audio and Pipecat's VAD frames. Pipecat's own strategies then end the turn.
    """

    def __init__(self, front_end: FrontEnd, **options: Any) -> None:
        super().__init__(**options)
        self._front_end = front_end

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if not isinstance(frame, InputAudioRawFrame) or direction != FrameDirection.DOWNSTREAM:
            await self.push_frame(frame, direction)
            return
        if frame.num_channels != 1:
            raise InputError(
                f"The transport gives {frame.num_channels} channels. Set audio_in_channels to 1."
            )
        if frame.sample_rate != self._front_end.sample_rate:
            self._front_end.reset(frame.sample_rate)
        update = await asyncio.to_thread(self._front_end.push, frame.audio)
        if len(update.audio):
            frame.audio, frame.num_frames = to_int16(update.audio).tobytes(), len(update.audio)
            await self.push_frame(frame)
        for event in update.events:
            waited = event.position - event.since
            if event.kind == "speech_start":
                await self.broadcast_frame(VADUserStartedSpeakingFrame, start_secs=waited)
            elif event.kind == "speech_end":
                await self.broadcast_frame(VADUserStoppedSpeakingFrame, stop_secs=waited)
