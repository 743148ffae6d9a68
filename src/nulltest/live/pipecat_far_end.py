"""Takes the agent's audio from a Pipecat pipeline. Needs nulltest[pipecat]."""

from pipecat.frames.frames import Frame, InterruptionFrame, OutputAudioRawFrame
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

from nulltest.live.playout import Playout, mono


class FarEndProcessor(FrameProcessor):
    """An output transport passes on each frame that it has written, with its volume set and any mixer's sound."""

    def __init__(self, playout: Playout) -> None:
        super().__init__(enable_direct_mode=True)  # A queue would make the audio late.
        self._playout = playout

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, OutputAudioRawFrame) and direction is FrameDirection.DOWNSTREAM:
            audio = mono(frame.audio, frame.sample_rate, frame.num_channels)
            self._playout.play(audio, frame.transport_destination)
        elif isinstance(frame, InterruptionFrame):
            self._playout.stop()
        await self.push_frame(frame, direction)
