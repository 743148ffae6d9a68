"""Takes the agent's audio from a LiveKit session. Needs nulltest[livekit-agents]."""

from collections.abc import Iterator

from livekit import rtc
from livekit.agents.voice import io

from nulltest.audio.samples import Audio
from nulltest.live.playout import Playout, mono

_ROOM = "RoomIO"  # The label of a room's output.
# A room's output queues 200 ms and a frame. On a pause it drops them, unless they are the last of the speech.
_ROOM_QUEUE_S = 0.25


def chain_of(output: io.AudioOutput | None) -> Iterator[io.AudioOutput]:
    while output is not None:
        yield output
        output = output.next_in_chain


class FarEndOutput(io.AudioOutput):
    """Passes everything on to the next output, and plays it on the playout while that output plays it."""

    def __init__(self, playout: Playout, output: io.AudioOutput) -> None:
        super().__init__(
            label="nulltest", capabilities=io.AudioOutputCapabilities(pause=True), next_in_chain=output
        )
        assert self.next_in_chain
        self.playout, self._next = playout, self.next_in_chain
        self._is_paused, self._finished_segments = False, 0
        self._new_segment()
        self.on("playback_finished", self._end_segment)

    @property
    def sample_rate(self) -> int | None:
        return self._next.sample_rate

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        self._waiting.append(mono(frame.data, frame.sample_rate, frame.num_channels))
        self._play_waiting()
        await self._next.capture_frame(frame)

    def flush(self) -> None:
        super().flush()
        self._next.flush()

    def clear_buffer(self) -> None:
        self.playout.stop()
        self._new_segment()
        self._next.clear_buffer()

    def pause(self) -> None:
        if self.can_pause and not self._is_paused:
            self._is_paused = True
            if unplayed := self.playout.stop(_ROOM_QUEUE_S):
                self._waiting.insert(0, unplayed)
                self._passed_s -= unplayed.seconds
        super().pause()

    def resume(self) -> None:
        self._is_paused = False
        self._play_waiting()
        super().resume()

    def on_playback_started(self, *, created_at: float) -> None:
        self._has_started = True
        self._play_waiting()
        super().on_playback_started(created_at=created_at)

    def on_playback_progressed(self, *, started_at: float, offset: float, duration: float) -> None:
        """In a pause, this says where the output stopped."""
        if self._is_paused:
            dropped_s = _ROOM_QUEUE_S if list(chain_of(self))[-1].label == _ROOM else 0.0
            self._skip_to(offset + duration + dropped_s)
        super().on_playback_progressed(started_at=started_at, offset=offset, duration=duration)

    def _end_segment(self, _: object) -> None:
        self._finished_segments += 1
        # If the next segment has been handed over already, it follows on from this one.
        if self._finished_segments >= self.captured_playout_segments:
            self.playout.stop()
            self._new_segment()

    def _new_segment(self) -> None:
        self._has_started = False
        self._waiting: list[Audio] = []  # For playback to start or resume.
        self._passed_s = 0.0  # Of the segment, before the audio that is waiting.

    def _play_waiting(self) -> None:
        if self._has_started and not self._is_paused:
            for audio in self._waiting:
                self.playout.play(audio)
                self._passed_s += audio.seconds
            self._waiting = []

    def _skip_to(self, seconds: float) -> None:
        kept = []
        for audio in self._waiting:
            skipped = min(max(round((seconds - self._passed_s) * audio.rate), 0), len(audio))
            self._passed_s += skipped / audio.rate
            kept.append(Audio(audio.samples[skipped:], audio.rate))
        self._waiting = kept
