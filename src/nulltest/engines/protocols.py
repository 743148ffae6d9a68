"""What an engine must offer. Nothing needs to inherit from these."""

from typing import Protocol, runtime_checkable

from nulltest.audio.samples import Samples


@runtime_checkable
class Enhancer(Protocol):
    """A streaming enhancer: float32 mono blocks in -1..1, the same shape in and out.

    Optional attributes: `delay_samples` (how far the output lags, if not the declared latency),
    `files` (weights and the like, for the cache key), `label`, `license` and `caveat`. If `process`
    has a parameter `far_end`, it gets the other party's block there: zeros where there is none.
    """

    id: str
    sample_rate: int
    block_size: int
    algorithmic_latency_ms: float

    def reset(self) -> None:
        """Forgets everything heard so far. Called before each clip."""

    def process(self, block: Samples) -> Samples: ...


@runtime_checkable
class Detector(Protocol):
    """A streaming voice activity detector: a block in, a score from 0 to 1 out.

    Optional attributes: `files`, `label`, `license` and `caveat`, as for an enhancer. An optional method
    `process_all(blocks)` returns what `process` would for each row in turn, only sooner.

    If `process` has a parameter `far_end`, it gets the other party's block there: zeros where there is none.
    `process_all` is then used only if it has that parameter too, which gets a row for each block.
    """

    id: str
    sample_rate: int
    block_size: int

    def reset(self) -> None:
        """Forgets everything heard so far. Called before each clip."""

    def process(self, block: Samples) -> float: ...


class Recognizer(Protocol):
    """A recognizer of whole clips. If its class takes `language`, it gets the run's tag, such as "de".

    One that calls a service declares `sends_to`, the host that gets the audio.
    """

    id: str
    sample_rate: int

    def transcribe(self, samples: Samples) -> str: ...


class LiveRecognizer(Protocol):
    """A recognizer that decodes as the audio comes, so that little is left to do when it stops."""

    id: str
    sample_rate: int
    block_size: int

    def reset(self) -> None: ...

    def process(self, block: Samples) -> None: ...

    def finish(self) -> str: ...


class TurnModel(Protocol):
    """Says, from 0 to 1, whether the turn that ends with these samples is finished."""

    id: str
    sample_rate: int

    def finished(self, samples: Samples) -> float: ...
