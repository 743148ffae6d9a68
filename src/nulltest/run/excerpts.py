"""The clips that carry each cell's result, as a bounded set of excerpts to hear."""

from collections.abc import Mapping, Sequence
from typing import Any

from nulltest.run.bench import Bench
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input

Row = Mapping[str, Any]


def make_excerpts(
    bench: Bench,
    inputs: Sequence[Input],
    backends: Sequence[Engine],
    detectors: Sequence[Engine],
    run: Row,
    rows: Sequence[Row],
) -> dict[str, str | bytes]:
    """Files for the run's folder, by their paths in it."""
    return {}
