"""What the network is told of each 32 ms: the sound's level, shape and pitch, and how it matches the far end.

Nothing here is learned. Levels are in units of 20 dB over -80 dBFS, so that silence is 0. A live call pays for each
operation, however small, so many are folded into one product with a fixed matrix.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from training.caller.memory import falling_peak, last, remember
from training.caller.speech import RATE

BLOCK = 256
_WINDOW, _QUARTERS = 320, 4
_BANDS, _PITCHES, ECHO_BANDS = 28, 32, 12
_PITCH_BINS = 44  # Up to 1.4 kHz.
_LAGS = 22  # Blocks of the far end that are kept: 700 ms, for the latest echo and its tail.
_FAR_FLOOR = 0.6  # The far end's own hiss does not come back.

SOUND = _BANDS + _PITCHES
CONTEXT = 22 + ECHO_BANDS


class Frames(NamedTuple):
    """Each is (calls, frames, ...)."""

    level: Tensor
    loudness: Tensor  # From 0 to 1, against the latest speech.
    sound: Tensor  # The spectrum's shape, and how well each pitch fits.
    over_echo: Tensor  # By band, the level over that of the far end when an echo would have left it.
    context: Tensor


WIDTHS = (1, 1, SOUND, ECHO_BANDS, CONTEXT)


class Past(NamedTuple):
    samples: Tensor
    bands: Tensor
    far_powers: Tensor
    far_changes: Tensor
    match: Tensor
    peaks: Tensor


def no_past(calls: int) -> Past:
    history = (_LAGS - 1, ECHO_BANDS)
    shapes = (2, _WINDOW - BLOCK), (1, 2 * ECHO_BANDS), history, history, (1, _LAGS + 1), (1, 5)
    return Past(*(torch.zeros(calls, *shape) for shape in shapes))


def _transform(hertz: Tensor) -> Tensor:
    """To the real parts, and then the imaginary ones. The window peaks late, to hear an onset sooner."""
    times = torch.arange(_WINDOW, dtype=torch.float32)[:, None]
    shape = torch.sin(math.pi * ((times + 0.5) / _WINDOW) ** 1.25) ** 1.5 * (2.5 / _WINDOW)
    angles = times * hertz * (2 * math.pi / RATE)
    return torch.cat([angles.cos() * shape, angles.sin() * shape], 1)


def _bands(hertz: Tensor, count: int) -> Tensor:
    centres = torch.linspace(0.08, 1.88, count + 2)
    distances = (torch.log1p(hertz / 700)[:, None] - centres[1:-1]).abs() / (centres[1] - centres[0])
    return (1 - distances).clamp(min=0).repeat(2, 1)


def _decibels(power: Tensor) -> Tensor:
    return torch.log(power + 1e-8) * (0.5 / math.log(10)) + 4


class Features(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        hertz = torch.arange(2, 126) * 31.25
        low = torch.eye(len(hertz))[:, :_PITCH_BINS].repeat(2, 1)
        comb = torch.cos(2 * math.pi * hertz[:_PITCH_BINS, None] / torch.logspace(1.87, 2.56, _PITCHES))
        whole = torch.ones(2 * len(hertz), 1)
        earlier = (torch.arange(_LAGS)[:, None] - torch.arange(_LAGS)).float()
        fixed = {
            "transform": _transform(hertz),
            "bands": torch.cat([whole, _bands(hertz, _BANDS), low], 1),
            "echo_bands": _bands(hertz, ECHO_BANDS),
            "comb": 8 * (comb - comb.mean(0)),
            "quarters": torch.eye(_QUARTERS).repeat_interleave(BLOCK // _QUARTERS, 0) * _QUARTERS / BLOCK,
            # An echo lingers in its room, so sounds before the one that matches best still count.
            "linger": torch.where(earlier >= 0, 0.35**earlier, 0.1**-earlier),
            # Three peaks of speech that fall at their own pace, and two floors that rise.
            "falls": torch.tensor([0.2, 1.5, 8, 1, 8]) * BLOCK / RATE / 20,
            "signs": torch.tensor([1.0, 1, 1, -1, -1]),
            "floors": torch.tensor([0.0, 0, 0, 1, 1]),
        }
        for name, values in fixed.items():
            self.register_buffer(name, values.half().float())  # As they are stored.

    def forward(self, audio: Tensor, speech: Tensor, past: Past) -> tuple[Frames, Past]:
        """`audio` is (calls, 2, samples), the line and the far end. `speech` is Silero's (calls, frames, 1)."""
        samples = torch.cat([past.samples, audio], 2)
        if speech.shape[1] == 1:
            line, far_end = _squared(samples @ self.transform).split(1, 1)
        else:
            line, far_end = _squared(samples.unfold(2, _WINDOW, BLOCK) @ self.transform).unbind(1)
        blocks = _squared(audio[:, 0].reshape(len(audio), -1, BLOCK))
        far_powers = far_end @ self.echo_bands
        powers = [line @ self.bands, blocks @ self.quarters, line @ self.echo_bands, far_powers]
        sizes = [1, _BANDS, _PITCH_BINS, _QUARTERS, 2 * ECHO_BANDS]
        level, bands, harmonics, quarters, both = _decibels(torch.cat(powers, 2)).split(sizes, 2)
        sound = torch.cat([bands - (level - 1), torch.softmax(harmonics * 1.2, 2) @ self.comb], 2)

        signed = level * self.signs + 4 * self.floors
        peaks = falling_peak(signed * torch.maximum(speech.round(), self.floors), self.falls, past.peaks)
        under_peaks = signed - peaks
        loudness = torch.sigmoid(5 * under_peaks[..., 2:3] + 3)

        over_echo, echo, echo_past = self._echo(both, far_powers, past)
        sureness = torch.log((speech + 1e-3) / (1.001 - speech)) / 4
        context = torch.cat([speech, sureness, quarters - level, under_peaks, peaks - 2, *echo], 2)
        frames = Frames(level - 2.5, loudness, sound, over_echo, context)
        return frames, Past(samples[..., BLOCK - _WINDOW :], *echo_past, last(peaks))

    def _echo(self, both: Tensor, powers: Tensor, past: Past) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Finds the lag at which the far end's bands rise and fall with the line's, and what was said then."""
        floored = both.clamp(min=_FAR_FLOOR)
        before = past.bands if both.shape[1] == 1 else torch.cat([past.bands, floored[:, :-1]], 1)
        line_change, far_change = torch.tanh(2 * (floored - before)).chunk(2, 2)
        far_changes = torch.cat([past.far_changes, far_change], 1)
        far_powers = torch.cat([past.far_powers, powers], 1)

        changes = _recent(far_changes)
        agreement = _times(line_change, changes.transpose(-1, -2)) / ECHO_BANDS
        activity = torch.tanh(_squared(changes).mean((-2, -1)).reshape(len(both), -1, 1) * 12)
        match = remember(torch.nn.functional.pad(agreement, (0, 1), value=1), activity / 150, past.match)
        summed, evidence = match.split([_LAGS, 1], 2)
        likeness = summed / (evidence + 0.03)
        lag = torch.softmax(likeness * 60, 2)

        expected = _decibels(_times(lag @ self.linger, _recent(far_powers)))
        line, far_end = both.chunk(2, 2)
        sums = [(lag * each).sum(2, keepdim=True) for each in (6 * likeness, 2 * agreement, lag)]
        summary = [expected / 2, *sums, evidence, activity, far_end.mean(2, keepdim=True)]
        kept = [last(floored), far_powers[:, 1 - _LAGS :], far_changes[:, 1 - _LAGS :], last(match)]
        return line - expected, summary, kept


def _squared(values: Tensor) -> Tensor:
    return values * values


def _recent(blocks: Tensor) -> Tensor:
    """For each frame, the blocks up to it, oldest first. A single frame gets no axis of its own."""
    return blocks if blocks.shape[1] == _LAGS else blocks.unfold(1, _LAGS, 1).transpose(2, 3)


def _times(rows: Tensor, matrices: Tensor) -> Tensor:
    """Each frame's row by its own matrix."""
    return rows @ matrices if matrices.dim() == 3 else (rows[:, :, None] @ matrices)[:, :, 0]
