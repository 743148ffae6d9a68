"""Two small recurrent layers with memories between them.

The first guesses whose each sound is. Its guesses keep running averages of how the caller, the background and the echo
have sounded. The second hears how far the present sound is from each of them, and decides.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from training.caller.features import ECHO_BANDS, SOUND, WIDTHS, Frames
from training.caller.memory import last, remember

_WIDTH, _HIDDEN, _SECOND_HIDDEN = 80, 64, 48
_TRAITS = 16  # Of a voice: its level, and what is learned of its timbre.
GUESSES = 3  # The caller, other voices alone, and echo alone.
# For each memory of a voice: whose it is, and the share that one frame replaces.
_OWNERS, _RATES = [0, 0, 1], [1 / 30, 1 / 300, 1 / 200]
_ECHO_RATE = 1 / 80


class State(NamedTuple):
    first_output: Tensor
    first_cell: Tensor
    second_output: Tensor
    second_cell: Tensor
    voices: Tensor
    echo: Tensor


def blank_state(calls: int) -> State:
    recurrent = (torch.zeros(1, calls, size) for size in (_HIDDEN, _HIDDEN, _SECOND_HIDDEN, _SECOND_HIDDEN))
    voices = torch.zeros(calls, 1, len(_OWNERS), 2 * _TRAITS + 1)
    return State(*recurrent, voices, torch.zeros(calls, 1, ECHO_BANDS + 1))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        compared = _HIDDEN + len(_OWNERS) * (2 * _TRAITS + 1) + ECHO_BANDS + 3
        self.hear = nn.Sequential(nn.Linear(sum(WIDTHS), _WIDTH), nn.ReLU())
        self.timbre = nn.Sequential(nn.Linear(SOUND, 64), nn.ReLU(), nn.Linear(64, _TRAITS - 1))
        self.first = _lstm(_WIDTH, _HIDDEN)
        self.guess = nn.Linear(_HIDDEN, GUESSES)
        self.compare = nn.Sequential(nn.Linear(compared, _HIDDEN), nn.ReLU())
        self.second = _lstm(_HIDDEN, _SECOND_HIDDEN)
        self.decide = nn.Linear(_SECOND_HIDDEN + _HIDDEN + GUESSES, 1)
        self.register_buffer("rates", torch.eye(GUESSES)[:, _OWNERS] * torch.tensor(_RATES))

    def forward(self, frames: Frames, state: State) -> tuple[Tensor, Tensor, State]:
        """The logits of the decision and of the guesses, each (calls, frames, ...)."""
        first, first_state = _run(self.first, self.hear(torch.cat(frames, 2)), state[:2])
        guesses = self.guess(first)
        shares = guesses.sigmoid()
        against_voices, voices = self._against_voices(frames, shares, state.voices)
        against_echo, echo = _against_echo(frames, shares, state.echo)
        compared = [first, against_voices, *against_echo, frames.level, frames.loudness]
        weighed = self.compare(torch.cat(compared, 2))
        second, second_state = _run(self.second, weighed, state[2:4])
        decision = self.decide(torch.cat([second, weighed, guesses], 2))
        return decision, guesses, State(*first_state, *second_state, last(voices), last(echo))

    def _against_voices(self, frames: Frames, shares: Tensor, before: Tensor) -> tuple[Tensor, Tensor]:
        """How unusual each trait is for each voice, by its mean and spread. Loud frames say most about a voice."""
        traits = torch.cat([self.timbre(frames.sound), 2 * frames.level], 2)[:, :, None]
        present = pad(torch.cat([traits, traits * traits], 3), (0, 1), value=1)
        voices = remember(present, (shares @ self.rates * frames.loudness)[..., None], before)
        sums, evidence = voices.split([2 * _TRAITS, 1], 3)
        mean, mean_square = (sums / (evidence + 0.005)).chunk(2, 3)
        spread = (mean_square - mean * mean + 0.1).sqrt()
        deviation = torch.tanh((traits - mean) / spread / 3)
        return torch.cat([deviation, 3 * deviation * deviation, (evidence + 1e-4).sqrt()], 3).flatten(
            2
        ), voices


def _against_echo(frames: Frames, shares: Tensor, before: Tensor) -> tuple[list[Tensor], Tensor]:
    """By band, how much louder the line is than the echo should be."""
    echo = remember(pad(frames.over_echo, (0, 1), value=1), shares[..., 2:] * _ECHO_RATE, before)
    sums, evidence = echo.split([ECHO_BANDS, 1], 2)
    sureness = torch.tanh(8 * evidence)
    return [torch.tanh(frames.over_echo - sums / (evidence + 0.01)) * sureness, sureness], echo


def _lstm(inputs: int, size: int) -> nn.LSTM:
    """Some of its cells start out able to remember for a whole turn."""
    layer = nn.LSTM(inputs, size)
    with torch.no_grad():
        layer.bias_ih_l0[: 2 * size] = torch.cat([torch.linspace(0, -4, size), torch.linspace(0, 5, size)])
    return layer


def _run(layer: nn.LSTM, inputs: Tensor, state: tuple[Tensor, ...]) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    if inputs.shape[:2] == (1, 1):
        _, state = layer(inputs, state)
        return state[0], state
    outputs, state = layer(inputs.transpose(0, 1), state)
    return outputs.transpose(0, 1), state
