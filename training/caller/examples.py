"""Simulated calls as the network's inputs and targets, made in batches and kept on disk."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from torch import Tensor

from nulltest.audio.levels import from_db
from nulltest.audio.samples import Samples
from nulltest.engines.detectors.silero import Silero
from nulltest.engines.registry import find_engine
from nulltest.live.engines import built
from training.caller.calls import Call, simulate
from training.caller.features import BLOCK, WIDTHS, Features, Frames, no_past
from training.caller.traffic import BATCHES, SECONDS_A_BATCH, Traffic

_TEACHING_LEVEL = from_db(-24)


class Examples(NamedTuple):
    """Each is (calls, frames, ...)."""

    features: Tensor
    targets: Tensor  # The caller, other voices alone, and echo alone.
    turns: Tensor  # The number of the caller's turn that a frame is in, or 0.
    replying: Tensor  # Whether the agent speaks, even if the network is not given the far end.


@functools.cache
def _silero() -> Silero:
    return built(find_engine("detector", "silero:8k"))


@functools.cache
def _features() -> Features:
    return Features()


def speech_scores(samples: Samples) -> Samples:
    _silero().reset()
    return _silero().process_all(samples.reshape(-1, BLOCK))


def features_of(heard: Samples, far_end: Samples) -> Tensor:
    audio, speech = torch.from_numpy(np.stack([heard, far_end])), torch.from_numpy(speech_scores(heard))
    with torch.no_grad():
        frames, _ = _features()(audio[None], speech[None, :, None], no_past(1))
    return torch.cat(frames, 2)[0]


def as_frames(features: Tensor) -> Frames:
    return Frames(*features.split(WIDTHS, 2))


def _sounding(samples: Samples, least_db: float, hold: int) -> np.ndarray:
    loud = np.square(samples).reshape(-1, BLOCK).mean(axis=1) > from_db(least_db) ** 2
    return maximum_filter1d(loud, hold, origin=(hold - 1) // 2)


def _targets(call: Call, rng: np.random.Generator) -> Samples:
    """The caller's is what Silero says of the caller alone, so that endpointers made for Silero keep their timing."""
    hiss = rng.standard_normal(len(call.caller), dtype=np.float32) * from_db(-50)
    taught = speech_scores((call.caller + hiss) * _TEACHING_LEVEL) * _sounding(call.caller, -30, 12)
    caller = np.maximum(np.clip(2 * taught - 0.4, 0, 1), _sounding(call.caller, -8, 2))
    if not call.background.any():  # On a quiet line, a frame's patience costs little and saves cutoffs.
        caller = maximum_filter1d(caller, 2)
    absent = ~_sounding(call.caller, -25, 4) & (caller < 0.5)
    others = [_sounding(each, -35, 1) & absent for each in (call.background, call.echo)]
    return np.stack([caller, *others], axis=1)


def _example(rng: np.random.Generator, traffic: Traffic) -> Examples:
    call = simulate(rng, traffic)
    turns = torch.zeros(len(call.heard) // BLOCK)
    for number, (start, end) in enumerate(call.turns, 1):
        turns[start // BLOCK : end // BLOCK + 1] = number
    return Examples(
        features_of(call.heard, call.far_end),
        torch.from_numpy(_targets(call, rng)),
        turns,
        torch.from_numpy(_sounding(call.agent, -30, 16)),
    )


def make_batch(path: Path, seed: int, number: int) -> None:
    """Depends only on the seed and its number."""
    torch.set_num_threads(1)
    traffic = BATCHES[number]
    made = [
        _example(np.random.default_rng([seed, number, call]), traffic)
        for call in range(SECONDS_A_BATCH // traffic.seconds)
    ]
    unfinished = path.with_suffix(".part")
    torch.save([torch.stack(parts).half() for parts in zip(*made, strict=True)], unfinished)
    unfinished.rename(path)


def read_batches(paths: list[Path]) -> list[Examples]:
    """One for each length of call."""
    by_length: dict[int, list[list[Tensor]]] = {}
    for path in paths:
        batch = torch.load(path, mmap=True)
        by_length.setdefault(batch[0].shape[1], []).append(batch)
    return [Examples(*map(torch.cat, zip(*batches, strict=True))) for batches in by_length.values()]
