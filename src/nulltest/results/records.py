"""What every study records of its run: the corpus, the conditions, the engines and their failures."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias

import msgspec
from msgspec.structs import replace

from nulltest.base.notes import Shareable, shareable
from nulltest.results.plain import Record

FORMAT_VERSION = 1
REASONS_KEPT = 3

EngineStatus: TypeAlias = Literal["ok", "blocked", "failed"]


def is_public_corpus(license: str | None) -> bool:
    """Only built-in corpora have a known licence."""
    return license is not None


class SoundRecord(Record):
    name: str
    license: str | None  # Only built-in sounds have one.
    sha256: str


class CorpusRecord(Record, kw_only=True):
    name: str
    license: str | None
    synthetic: bool
    clips: int
    speakers: int | None
    clips_a_condition: int | None = None  # Where each condition has its own draw of the clips.
    labels: list[str]  # Where the speech labels came from.
    sha256: str
    notes: list[str]
    shareable: Shareable | None = None
    drafted_labels: bool = False  # No study uses unchecked drafts, but a stored run may have.

    @property
    def is_public(self) -> bool:
        return is_public_corpus(self.license)

    def with_notes(self, more: list[str]) -> Self:
        return replace(self, notes=[*self.notes, *more], shareable=shareable(more, self.shareable))


class ConditionRecord(Record, kw_only=True):
    name: str
    description: str | None
    steps: list[dict[str, Any]]
    speechless: bool
    blocked: str | None  # Why it cannot run here.
    sounds: list[SoundRecord]
    non_commercial: bool


class Overlap(Record):
    """Data that an engine was trained on, and that is in the test."""

    data: str
    via: str | None  # The source that two different sets share. None where the set is the same.
    same_part: bool | None = None  # Such as dev-clean. None unless both sides name their parts of the set.


class EngineRecord(Record, kw_only=True):
    id: str
    name: str  # As the user gave it.
    label: str
    status: EngineStatus
    reason: str | None
    license: str
    trained_on: str | None
    caveat: str | None
    settings: dict[str, Any]
    weights_sha256: str | None
    packages: dict[str, str]
    key: str | None
    sample_rate: int | None
    block_size: int | None
    revision: str | None = None  # Of a model from the Hugging Face hub.
    sent_to: str | None = None  # The host of a hosted recognizer.
    served_models: list[str] | None = None  # As its replies named them.
    training_overlap: list[Overlap] | None = None


class TimedRecord(EngineRecord, kw_only=True):
    rtf: float | None
    rtf_measured: str | None  # The date.
    rtf_on_busy_machine: bool | None


class BackendRecord(TimedRecord, kw_only=True):
    latency_ms: float | None
    delay_samples: int | None
    measured_delay_samples: int | None
    latency_with_block_ms: float | None
    parameters: int | None
    streamed: bool
    wet: float = 1.0  # Its share in a mix with its input.
    hardware: str | None = None  # In a merged table, that of its own run.


class InputFacts(Record):
    """Of a clip in a condition."""

    input_sha256: str
    seconds: float
    sample_rate: int
    headroom_gain_db: float
    draws: list[dict[str, Any]]
    far_end_sha256: str | None = None


class Failure(Record, kw_only=True):
    vad: str | None = None
    backend: str
    rows: int
    reasons: list[str]


def failures_of(reasons: Mapping[str, Counter[str]]) -> list[Failure]:
    """For each backend with failed rows: how many, and the commonest reasons."""
    return [
        Failure(
            backend=backend,
            rows=counts.total(),
            reasons=[reason for reason, _ in counts.most_common(REASONS_KEPT)],
        )
        for backend, counts in reasons.items()
    ]


class Header(Record, kw_only=True):
    """How every folder's record begins."""

    format_version: int
    study: str
    created: str
    hardware: str
    versions: dict[str, str]


class Options(msgspec.Struct, kw_only=True):
    """The keys of a stored configuration that results depend on. One that is absent was not given."""

    seed: int
    margin: float
    corpus: str | None = None
    backends: list[str] | None = None
    vad: list[str] | None = None
    endpointers: list[str] | None = None
    group_by: list[str] | None = None
    experiment: str | None = None
    device: str = "cpu"
    private: bool = False
    until_decided: bool = False


class Run(Header, kw_only=True):
    """What run.json has for every study."""

    config: dict[str, Any]  # Whole, under the keys of a config file.
    corpus: CorpusRecord
    conditions: list[ConditionRecord]
    backends: list[BackendRecord]
    engine_calls: dict[str, int] | None = None  # A counts-only baseline does not say.

    @property
    def options(self) -> Options:
        return msgspec.convert(self.config, Options)


class Summary(Record, kw_only=True):
    """What every study's summary has."""

    format_version: int
    study: str
    hardware: str
    corpus: CorpusRecord
    conditions: list[ConditionRecord]
    failures: list[Failure]
