"""The three kinds of row that the turn benchmark stores. Times are in seconds."""

from typing import Any, Literal, TypeAlias

from nulltest.results.paired import ClipRow
from nulltest.results.plain import Inline
from nulltest.results.word_errors import WordRow
from nulltest.scoring.turns import TurnScores

Stretches: TypeAlias = list[tuple[float, float]]
# Which audio the recognizer hears. With "split", only the detector hears the enhancer.
Pipeline: TypeAlias = Literal["raw", "enhanced", "split"]


class TruthRow(ClipRow, kw_only=True):
    """When the caller and the agent speak in an input."""

    labels: str | None = None  # Where they came from. A counts-only baseline does not say.
    turns: list[Stretches]
    agent: Stretches | None
    scored: Stretches
    input_sha256: str
    seconds: float
    sample_rate: int
    headroom_gain_db: float
    draws: list[dict[str, Any]]
    far_end_sha256: str | None = None


class TurnRow(ClipRow, kw_only=True):
    """What an endpointer made of an input, behind a backend and a detector."""

    backend: str
    vad: str
    endpointer: str
    status: Literal["ok", "failed"]
    reason: str | None
    scores: Inline[TurnScores | None] = None
    events: list[list[float | None]] | None = None  # The edges of each opening.

    def is_scored(self) -> bool:
        return self.scores is not None

    @property
    def counts(self) -> TurnScores:
        """The scores of a row that did not fail."""
        assert self.scores is not None
        return self.scores


class PipelineRow(WordRow, kw_only=True):
    """What a recognizer made of the audio that a detector and the first endpointer let through."""

    pipeline: Pipeline
    vad: str | None = None  # A row that names none is of the first detector.
    # These are None if the endpointer failed.
    segments: int | None = None
    passed_seconds: float | None = None
    finals_ms: list[float] | None = None
