"""The agent talks on over the start of the caller's turns. Its channel and the truth about it change together.

agent as recorded   ▇▇▇▇▇▇
agent here          ▇▇▇▇▇▇▇▇▇▇▇▇▇
caller                       ▇▇▇▇▇▇▇ ▇▇▇
"""

import functools
from dataclasses import dataclass, fields

import numpy as np
from pydantic import Field

from nulltest.audio.activity import sounding
from nulltest.audio.samples import Audio
from nulltest.conditions.signal import Context, Signal, Step
from nulltest.conditions.speech import callers_speech
from nulltest.conditions.steps.mixing import faded, looped
from nulltest.data.corpus import Clip
from nulltest.scoring.frames import LABEL_RATE, Labels, Spans, intersection, spans_from_seconds, union

# So much of the agent's speech in a pause ends a turn. It gets no chance to end one that was whole before.
_REPLY = LABEL_RATE // 2
_FADE_S = 0.01


class BargeIn(Step):
    """Needs the agent's own channel. It is heard on the caller's side only through an `echo` step."""

    finds_speech = True
    overlap_ms: float = Field(default=2000, ge=0, le=60_000)  # The agent also stops when the caller pauses.

    def staged(self, clip: Clip) -> Clip:
        if isinstance(clip, _TalkedOver) or not clip.has_far_end:
            return clip
        own = {field.name: getattr(clip, field.name) for field in fields(Clip)}
        return _TalkedOver(**own, overlap=round(self.overlap_ms * LABEL_RATE / 1000))

    def apply(self, signal: Signal, context: Context) -> Signal:
        clip = context.clip
        return signal.becomes(
            signal.audio, bargeIns=len(clip.run_ons) if isinstance(clip, _TalkedOver) else 0
        )


@dataclass(frozen=True)
class _TalkedOver(Clip):
    overlap: int = 0

    @functools.cached_property
    def _recorded(self) -> Clip:
        return Clip(**{field.name: getattr(self, field.name) for field in fields(Clip)})

    @functools.cached_property
    def _replies(self) -> Spans:
        return self._recorded.agent_speech() or ()

    @functools.cached_property
    def _words(self) -> Spans:
        """A transcript's times include silence, and a level alone includes noise."""
        far_end = self._recorded.far_end()
        assert far_end is not None
        return intersection(self._replies, spans_from_seconds(sounding(self.source.audible(far_end))))

    @functools.cached_property
    def run_ons(self) -> Spans:
        """From the end of each reply into the caller's next phrase."""
        padded = union((start, end + _REPLY - 1) for start, end in callers_speech(self._recorded))
        found, silent_from = [], 0
        for start, padded_end in padded if self._words else ():
            end = padded_end - _REPLY + 1
            reply = Labels(self._replies, "").between(silent_from, start).speech
            if sum(last - first for first, last in reply) >= _REPLY:
                found.append((silent_from + reply[-1][1], min(start + self.overlap, end)))
            silent_from = end
        # Where the parties overlap as recorded, the agent keeps to one voice.
        edges = [0, *(edge for span in self._replies for edge in span), 1 << 62]
        return intersection(union(found), union(zip(edges[::2], edges[1::2], strict=True)))

    def agent_speech(self) -> Spans:
        return union([*self._replies, *self.run_ons])

    def far_end(self) -> Audio | None:
        """It runs on with its own words from elsewhere in the call."""
        recorded = self._recorded.far_end()
        if recorded is None or not self.run_ons:
            return recorded
        rate, samples = recorded.rate, recorded.samples.copy()
        cuts = [slice(start * rate // LABEL_RATE, end * rate // LABEL_RATE) for start, end in self._words]
        words, used = np.concatenate([faded(samples[cut], round(_FADE_S * rate)) for cut in cuts]), 0
        for start, end in self.run_ons:
            place = samples[start * rate // LABEL_RATE : end * rate // LABEL_RATE]
            place[:] = faded(looped(words, used, len(place)), round(_FADE_S * rate))
            used += len(place)
        return Audio(samples, rate)

    def audio_identity(self) -> list[object]:
        return [*super().audio_identity(), self.agent_side and self.agent_side.speech]
