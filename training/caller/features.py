"""What the network is told of each 32 ms: the sound's level, shape and pitch, and how it matches the far end.

Nothing here is learned. Levels are in units of 20 dB over -80 dBFS, so that silence is 0.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from training.caller.memory import falling_peak, last, remember
from training.caller.speech import RATE

BLOCK = 256
_HOP = BLOCK // 2
_BANDS, _ECHO_BANDS, _PITCHES = 24, 12, 32
_SHORT, _LONG = 192, 384  # Windows: two short ones a block for the bands, and a long one for the pitch.
_PITCH_BINS = 64
_LAGS = 44  # Hops of the far end that are kept: 700 ms, for the latest echo and its tail.
_FAR_FLOOR = 0.6  # The far end's own hiss does not come back.

# Where things are in a frame's features.
SPEECH, LEVEL = 0, 1
OVER_ECHO = slice(2, 2 + _ECHO_BANDS)
SOUND = slice(OVER_ECHO.stop, OVER_ECHO.stop + 2 * _BANDS + _PITCHES)
COUNT = SOUND.stop + _ECHO_BANDS + 17
UNDER_RECENT_PEAK = slice(COUNT - 6, COUNT - 5)


class Past(NamedTuple):
    samples: Tensor
    near_bands: Tensor
    far_bands: Tensor
    far_changes: Tensor
    match: Tensor
    peaks: Tensor


def no_past(calls: int) -> Past:
    shapes = (
        (2, _HOP),
        (2, _ECHO_BANDS),
        (_LAGS - 1, _ECHO_BANDS),
        (_LAGS - 1, _ECHO_BANDS),
        (1, _LAGS + 1),
        (1, 5),
    )
    return Past(*(torch.zeros(calls, *shape) for shape in shapes))


def _transform(window: int, hertz: Tensor) -> Tensor:
    """To the real parts, and then the imaginary ones. The window peaks late, to hear an onset sooner."""
    times = torch.arange(window, dtype=torch.float32)[:, None]
    shape = torch.sin(math.pi * ((times + 0.5) / window) ** 1.4) ** 2 * (2.5 / window)
    angles = times * hertz * (2 * math.pi / RATE)
    return torch.cat([angles.cos() * shape, angles.sin() * shape], 1)


def _bands(hertz: Tensor, count: int) -> Tensor:
    mels = torch.log1p(hertz / 700)
    centres = torch.linspace(0.1, 1.87, count + 2)
    weights = (1 - (mels[:, None] - centres[1:-1]).abs() / (centres[1] - centres[0])).clamp(min=0)
    return torch.cat([weights, weights])


def _decibels(power: Tensor) -> Tensor:
    return torch.log(power * 1e8 + 1) * (0.5 / math.log(10))


class Features(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        hertz = torch.arange(1, _SHORT // 2) * RATE / _SHORT
        low_hertz = torch.linspace(90, 1350, _PITCH_BINS)
        comb = torch.cos(2 * math.pi * low_hertz[:, None] / torch.logspace(1.85, 2.56, _PITCHES))
        lags = torch.arange(_LAGS)
        earlier = (lags[:, None] - lags).float()
        self.register_buffer("short", _transform(_SHORT, hertz))
        self.register_buffer("long", _transform(_LONG, low_hertz))
        self.register_buffer("bands", torch.cat([torch.ones(2 * len(hertz), 1), _bands(hertz, _BANDS)], 1))
        self.register_buffer("echo_bands", _bands(hertz, _ECHO_BANDS))
        self.register_buffer("comb", 3 * (comb - comb.mean(0)))
        # An echo lingers in its room, so sounds before the one that matches best still count.
        self.register_buffer("linger", torch.where(earlier >= 0, 0.6**earlier, 0.3**-earlier))
        self.register_buffer("falls", torch.tensor([0.2, 1.5, 8, 1, 8]) * BLOCK / RATE / 20)
        for name, values in self.named_buffers():
            setattr(self, name, values.half().float())  # As they are stored.

    def forward(self, audio: Tensor, speech: Tensor, past: Past) -> tuple[Tensor, Past]:
        """`audio` is (calls, 2, samples), the line and the far end. `speech` is Silero's (calls, frames, 1)."""
        calls, frames = speech.shape[:2]
        samples = torch.cat([past.samples, audio], 2)
        spectra = (_windows(samples[..., 2 * _HOP - _SHORT :], _SHORT, _HOP) @ self.short).square()
        near = _decibels(spectra[:, 0] @ self.bands)
        levels, bands = near.split([1, _BANDS], 2)
        level = levels.reshape(calls, frames, 2).mean(2, keepdim=True)

        real, imaginary = (_windows(samples[:, 0], _LONG, BLOCK) @ self.long).square().chunk(2, 2)
        harmonics = (real + imaginary + 1e-10).sqrt().sqrt()
        pitch = (harmonics / harmonics.sum(2, keepdim=True)) @ self.comb

        # Three peaks of speech that fall at their own pace, and two floors that rise.
        spoken, depth = level * (speech > 0.5), 4 - level
        peaks = falling_peak(torch.cat([spoken, spoken, spoken, depth, depth], 2), self.falls, past.peaks)
        against_peaks = torch.cat([level, level, level, depth, depth], 2) - peaks

        over_echo, echo, echo_past = self._echo(spectra @ self.echo_bands, past)
        shape = (bands - levels + 1).reshape(calls, frames, -1)
        sureness = torch.log((speech + 1e-3) / (1.001 - speech)) / 4
        both_levels = levels.reshape(calls, frames, 2) - 2
        parts = [
            speech,
            level,
            over_echo,
            shape,
            pitch,
            echo,
            sureness,
            both_levels,
            against_peaks,
            peaks[..., :3] - 2,
        ]
        return torch.cat(parts, 2), Past(samples[..., -_HOP:], *echo_past, last(peaks))

    def _echo(self, powers: Tensor, past: Past) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
        """Finds the lag at which the far end's bands rise and fall with the line's, and what was said then."""
        calls, frames = len(powers), powers.shape[2] // 2
        near = torch.cat([past.near_bands, _decibels(powers[:, 0])], 1)
        far_powers = torch.cat([past.far_bands, powers[:, 1]], 1)
        far = _decibels(far_powers[:, _LAGS - 3 :]).clamp(min=_FAR_FLOOR)
        near_changes = torch.tanh(2 * (near[:, 2:] - near[:, :-2])).reshape(calls, frames, 2, -1)
        far_changes = torch.cat([past.far_changes, torch.tanh(2 * (far[:, 2:] - far[:, :-2]))], 1)

        changes = _recent(far_changes)
        products = near_changes @ changes.transpose(2, 3)
        agreement = (products[:, :, 0, :-1] + products[:, :, 1, 1:]) / _ECHO_BANDS
        activity = torch.tanh(changes.square().mean((2, 3))[..., None] * 12)
        observed = torch.cat([agreement, torch.ones_like(activity)], 2)
        match = remember(observed, activity / 150, past.match)
        summed, evidence = match.split([_LAGS, 1], 2)
        likeness = summed / (evidence + 0.03)
        lag = torch.softmax(likeness * 60, 2)

        lingering = (lag @ self.linger)[:, :, None] @ _recent(far_powers)[:, :, 1:]
        expected = _decibels(lingering[:, :, 0])
        over_echo = near[:, 2:].reshape(calls, frames, 2, -1).mean(2) - expected
        far_level = far[:, 2:].reshape(calls, frames, -1).mean(2, keepdim=True) - _FAR_FLOOR
        summary = [(lag * likeness).sum(2, keepdim=True) * 6, (lag * agreement).sum(2, keepdim=True) * 2]
        summary += [lag.square().sum(2, keepdim=True), evidence, activity, far_level]
        kept = near[:, -2:], far_powers[:, 1 - _LAGS :], far_changes[:, 1 - _LAGS :], last(match)
        return over_echo, torch.cat([expected / 2, *summary], 2), kept


def _windows(samples: Tensor, size: int, hop: int) -> Tensor:
    if samples.shape[-1] > _LONG:
        return samples.unfold(-1, size, hop)
    starts = range(0, int(samples.shape[-1]) - size + 1, hop)
    return torch.stack([samples[..., start : start + size] for start in starts], -2)


def _recent(hops: Tensor) -> Tensor:
    """For each frame, the hops up to its end, oldest first."""
    if hops.shape[1] == _LAGS + 1:
        return hops[:, None]
    return hops.unfold(1, _LAGS + 1, 2).transpose(2, 3)
