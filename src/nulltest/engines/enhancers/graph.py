"""An ONNX graph that takes one frame of a signal, and carries state from call to call."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nulltest.audio.samples import Samples
from nulltest.base.errors import InputError, suggestion
from nulltest.base.yamlfile import BadKey
from nulltest.engines.onnx import open_session

_TYPES = {"float": np.float32, "double": np.float64}  # The other names are numpy's too.
_MOST_VALUES = 1 << 26


class StatefulGraph:
    """Unless they are named, the signal comes first both ways, and the states are in the same order both ways.

    `states` maps each state's input to its output, or lists the inputs. A free dimension is 1 unless
    `shapes` says otherwise. States start at zero.
    """

    def __init__(
        self,
        weights: Path,
        signal_in: str | None = None,
        signal_out: str | None = None,
        states: Mapping[str, str] | Sequence[str] | None = None,
        shapes: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        try:
            self.session = open_session(weights)
        except Exception as error:  # The runtime's errors share no base class.
            cause = str(error).rpartition(" : ")[2].splitlines()[0][:200]
            raise InputError(
                f"{weights}: is not an ONNX model that loads ({cause}). Export it again."
            ) from None
        inputs = {tensor.name: tensor for tensor in self.session.get_inputs()}
        outputs = [tensor.name for tensor in self.session.get_outputs()]
        carried = dict(states) if isinstance(states, Mapping) else {}
        for key, names, known in (
            ("input", [signal_in], list(inputs)),
            ("output", [signal_out], outputs),
            ("states", states or [], list(inputs)),
            ("states", carried.values(), outputs),
            ("shapes", shapes or [], list(inputs)),
        ):
            for name in (name for name in names if name is not None and name not in known):
                raise BadKey(key, f"the graph has no '{name}' there. {suggestion(name, known)}")
        signal_in = signal_in or next((name for name in inputs if name not in (states or [])), "")
        signal_out = signal_out or next((name for name in outputs if name not in carried.values()), "")
        fed, spare = (
            [name for name in inputs if name != signal_in],
            [name for name in outputs if name != signal_out],
        )
        if not carried and len(fed) == len(spare):
            carried = dict(zip(fed, spare, strict=True))
        if set(carried) != set(fed) or not (signal_in and signal_out):
            raise BadKey(
                "states",
                "must pair every input but the signal with the output that feeds it, as in {h_in: h_out}. "
                f"The graph takes {', '.join(inputs)} and returns {', '.join(outputs)}.",
            )
        self._inputs, self._outputs = [signal_in, *carried], [signal_out, *carried.values()]
        signal, *self.initial = (_zeros(inputs[name], (shapes or {}).get(name)) for name in self._inputs)
        self.input_shape = signal.shape
        self.output_shape = self._tried(signal)
        self.reset()

    def _tried(self, signal: Samples) -> tuple[int, ...]:
        """The shape of the signal that comes out, once the states are seen to fit."""
        try:
            output, *state = self.session.run(
                self._outputs, dict(zip(self._inputs, (signal, *self.initial), strict=True))
            )
        except Exception as error:
            cause = " ".join(str(error).rpartition(" : ")[2].split())[:300]
            raise BadKey(
                "shapes", f"the graph refuses its inputs ({cause}). Give each one's shape."
            ) from None
        for name, before, source, after in zip(
            self._inputs[1:], self.initial, self._outputs[1:], state, strict=True
        ):
            if before.shape != after.shape:
                raise BadKey(
                    "states",
                    f"'{source}' of shape {after.shape} cannot feed '{name}' of shape {before.shape}. "
                    "Pair them by name, or give the shape under 'shapes'.",
                )
        return tuple(output.shape)

    def reset(self) -> None:
        self._state = list(self.initial)

    def __call__(self, signal: Samples) -> Samples:
        feed = zip(self._inputs, (signal.reshape(self.input_shape), *self._state), strict=True)
        output, *self._state = self.session.run(self._outputs, dict(feed))
        return np.asarray(output).ravel()


def _zeros(tensor: Any, shape: Sequence[int] | None) -> Any:
    shape = shape or [size if isinstance(size, int) else 1 for size in tensor.shape]
    if min(shape, default=1) < 1 or math.prod(shape) > _MOST_VALUES:
        raise BadKey(
            "shapes", f"'{tensor.name}' must hold from 1 to {_MOST_VALUES:,} values. Correct its shape."
        )
    kind = tensor.type.removeprefix("tensor(").removesuffix(")")
    return np.zeros(shape, dtype=_TYPES.get(kind, kind))
