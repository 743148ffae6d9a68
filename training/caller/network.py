"""Two small recurrent layers with memories between them.

The first guesses whose each sound is. Its guesses keep running averages of how the caller, the background and the echo
have sounded. The second hears how far the present sound is from each of them, and decides.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from training.caller import features
from training.caller.memory import last, remember

_WIDTH, _HIDDEN, _TIMBRE = 96, 64, 16
GUESSES = 3  # The caller, other voices alone, and echo alone.
# For each memory of a voice: whose it is, and the share that one frame replaces.
_OWNERS, _RATES = [0, 0, 1], [1 / 25, 1 / 250, 1 / 120]
_ECHO_RATE = 1 / 80
_ECHO_BANDS = features.OVER_ECHO.stop - features.OVER_ECHO.start


class State(NamedTuple):
    first_output: Tensor
    first_cell: Tensor
    second_output: Tensor
    second_cell: Tensor
    voices: Tensor
    echo: Tensor


def blank_state(calls: int) -> State:
    recurrent = (torch.zeros(1, calls, _HIDDEN) for _ in range(4))
    return State(
        *recurrent, torch.zeros(calls, 1, len(_OWNERS), _TIMBRE + 3), torch.zeros(calls, 1, _ECHO_BANDS + 1)
    )


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sound = features.SOUND.stop - features.SOUND.start
        compared = len(_OWNERS) * (_TIMBRE + 5) + _ECHO_BANDS + 1
        self.hear = nn.Sequential(nn.Linear(features.COUNT, _WIDTH), nn.ReLU())
        self.timbre = nn.Sequential(nn.Linear(sound, 48), nn.ReLU(), nn.Linear(48, _TIMBRE), nn.Tanh())
        self.first = nn.LSTM(_WIDTH, _HIDDEN)
        self.guess = nn.Linear(_HIDDEN, GUESSES)
        self.compare = nn.Sequential(nn.Linear(_HIDDEN + compared + 2, _HIDDEN), nn.ReLU())
        self.second = nn.LSTM(_HIDDEN, _HIDDEN)
        self.decide = nn.Linear(2 * _HIDDEN, 1)
        self.register_buffer("rates", torch.eye(GUESSES)[:, _OWNERS] * torch.tensor(_RATES))
        for layer in (self.first, self.second):  # Some cells start out able to remember for a whole turn.
            with torch.no_grad():
                layer.bias_ih_l0[_HIDDEN : 2 * _HIDDEN] = torch.linspace(0, 5, _HIDDEN)
                layer.bias_ih_l0[:_HIDDEN] = torch.linspace(0, -4, _HIDDEN)

    def forward(self, frames: Tensor, state: State) -> tuple[Tensor, Tensor, State]:
        """The logits of the decision and of the guesses, for (calls, frames, features)."""
        first, first_state = _run(self.first, self.hear(frames), state[:2])
        guesses = self.guess(first)
        shares = guesses.sigmoid()

        speech, level = frames[..., :1], frames[..., 1:2] - 2.5
        ones = torch.ones_like(level)
        # Loud frames say most about a voice.
        weights = shares @ self.rates * torch.sigmoid(5 * frames[..., features.UNDER_RECENT_PEAK] + 3)
        present = torch.cat([self.timbre(frames[..., features.SOUND]), level, level.square(), ones], 2)[
            :, :, None
        ]
        voices = remember(present, weights[..., None], state.voices)
        evidence = voices[..., -1:]
        usual = voices[..., :-1] / (evidence + 0.01)
        timbre, louder = (present[..., :-2] - usual[..., :-1]).split([_TIMBRE, 1], 3)
        distance = timbre.square()
        spread = usual[..., -1:] - usual[..., -2:-1].square()
        against_voices = [
            distance,
            distance.mean(3, keepdim=True),
            2 * louder,
            torch.tanh(4 * louder),
            4 * spread,
            (evidence + 1e-4).sqrt(),
        ]

        over_echo = frames[..., features.OVER_ECHO]
        echo = remember(torch.cat([over_echo, ones], 2), shares[..., 2:] * _ECHO_RATE, state.echo)
        echo_evidence = echo[..., -1:]
        unexplained = torch.tanh(over_echo - echo[..., :-1] / (echo_evidence + 0.01)) * torch.tanh(
            8 * echo_evidence
        )

        compared = torch.cat(
            [first, torch.cat(against_voices, 3).flatten(2), unexplained, echo_evidence, speech, level], 2
        )
        weighed = self.compare(compared)
        second, second_state = _run(self.second, weighed, state[2:4])
        decision = self.decide(torch.cat([second, weighed], 2)) + guesses[..., :1]
        return decision[..., 0], guesses, State(*first_state, *second_state, last(voices), last(echo))


def _run(layer: nn.LSTM, inputs: Tensor, state: tuple[Tensor, ...]) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    if inputs.shape[1] == 1 and len(inputs) == 1:
        return layer(inputs, state)
    outputs, state = layer(inputs.transpose(0, 1), state)
    return outputs.transpose(0, 1), state
