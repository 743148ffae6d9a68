"""Gradient descent, with a checkpoint to resume from."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from training.caller.examples import Examples, as_frames
from training.caller.features import SOUND, Frames
from training.caller.loss import loss_of
from training.caller.muon import Muon
from training.caller.network import GUESSES, Network, blank_state
from training.caller.traffic import Round

_WARM_UP_STEPS, _SAVED_EVERY = 50, 200


def _drawn(pools: list[Examples], wanted_frames: int, rng: np.random.Generator) -> Examples:
    sizes = np.array([pool.turns.numel() for pool in pools])
    pool = pools[rng.choice(len(pools), p=sizes / sizes.sum())]
    calls, frames = pool.turns.shape
    chosen = torch.from_numpy(rng.integers(calls, size=wanted_frames // frames))
    return Examples(*(part[chosen].float() for part in pool))


def _varied(examples: Examples, rng: np.random.Generator) -> Frames:
    """Each time that a call is drawn, it comes over another line. So the network cannot learn the readers by heart."""
    frames, calls = as_frames(examples.features), len(examples.features)

    def noise(*shape: int) -> Tensor:
        return torch.from_numpy(rng.standard_normal(shape, dtype=np.float32))

    colour = interpolate(noise(calls, 1, SOUND // 4), SOUND, mode="linear") * 0.15
    contrast = torch.exp(noise(calls, 1, SOUND) * 0.15)
    sound = frames.sound * contrast + colour + noise(1, *frames.sound.shape[1:]) * 0.08
    return frames._replace(sound=sound, level=frames.level + noise(calls, 1, 1) * 0.1)


def _optimizers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon is only for the wide matrices."""
    matrices = [each for each in network.parameters() if each.dim() == 2 and len(each) > GUESSES]
    others = [each for each in network.parameters() if each.dim() != 2 or len(each) <= GUESSES]
    return [Muon(matrices), torch.optim.Adam(others, betas=(0.9, 0.98))]


def fit(network: Network, pools: list[Examples], plan: Round, seed: int, checkpoint: Path) -> None:
    torch.set_flush_denormal(True)
    steps = plan.steps
    optimizers = _optimizers(network)
    parts = [network, *optimizers]
    done, losses = 0, []
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(done + 1, steps + 1):
        rng = np.random.default_rng([seed, step])
        examples = _drawn(pools, plan.frames_a_step, rng)
        decision, guesses, _ = network(_varied(examples, rng), blank_state(len(examples.features)))
        loss = loss_of(decision[..., 0], guesses, examples, plan.penalties)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = plan.learning_rate * min(
                step / _WARM_UP_STEPS, 1 - step / steps
            )
            optimizer.step()
        losses.append(loss.item())
        if step % _SAVED_EVERY == 0 or step == steps:
            unfinished = checkpoint.with_suffix(".part")
            torch.save([step, *(part.state_dict() for part in parts)], unfinished)
            unfinished.replace(checkpoint)
            print(f"Step {step} of {steps}: loss {np.mean(losses[-_SAVED_EVERY:]):.4f}", flush=True)
