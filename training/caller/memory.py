"""Running summaries of a call. Each takes (calls, frames, ...) and a state that starts as zeros.

Training gives them whole calls, and the exported graph one frame at a time.
"""

import torch
from torch import Tensor

_FRAMES_AT_ONCE = 250  # So that the fading within them stays in float32's range.


def remember(values: Tensor, rates: Tensor, state: Tensor) -> Tensor:
    """Each frame moves the state that share of the way to its values. Returns the state after every frame."""
    if values.shape[1] == 1:
        return state + rates * (values - state)
    parts = []
    for part, rate in zip(values.split(_FRAMES_AT_ONCE, 1), rates.split(_FRAMES_AT_ONCE, 1), strict=True):
        kept = torch.log1p(-rate).cumsum(1).exp()
        parts.append(kept * (state + (part * (rate / kept)).cumsum(1)))
        state = parts[-1][:, -1:]
    return torch.cat(parts, 1)


def falling_peak(values: Tensor, fall: Tensor, state: Tensor) -> Tensor:
    """The highest value so far, less `fall` for each frame since."""
    if values.shape[1] == 1:
        return torch.maximum(values, state - fall)
    fallen = fall * torch.arange(1, values.shape[1] + 1)[:, None]
    return torch.maximum((values + fallen).cummax(1).values, state) - fallen


def last(values: Tensor) -> Tensor:
    return values if values.shape[1] == 1 else values[:, -1:]
