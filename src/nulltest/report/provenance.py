"""The closing sections that every study's report shares."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from nulltest.report.document import Bullets, Paragraph, Section, Table
from nulltest.report.formatting import NONE, counted
from nulltest.results.records import CorpusRecord, EngineRecord, Failure, SoundRecord, TimedRecord


class Licensed(Protocol):
    """A condition, or a family of noises."""

    @property
    def name(self) -> str: ...

    @property
    def non_commercial(self) -> bool: ...


def licences(corpus: CorpusRecord, engines: Iterable[EngineRecord], sounds: Iterable[SoundRecord]) -> Section:
    rows = [[each.label, each.license, _weights(each), " ".join(_caveats(each)) or NONE] for each in engines]
    data = {corpus.name: corpus.license} | {sound.name: sound.license for sound in sounds}
    return Section(
        "Licences and caveats",
        [
            Table(["Engine", "Licence", "Weights (SHA-256)", "Caveat"], [], rows),
            Table(["Data", "Licence"], [], [(name, terms or "not stated") for name, terms in data.items()]),
            Bullets(corpus.notes),
        ],
    )


def _weights(engine: EngineRecord) -> str:
    weights = (engine.weights_sha256 or NONE)[:12]
    return f"{weights}, from revision {engine.revision[:12]}" if engine.revision else weights


def _caveats(engine: EngineRecord) -> Iterator[str]:
    if engine.trained_on:
        yield f"Trained on {engine.trained_on}."
        if warning := overlap(engine):
            yield warning
    if engine.caveat:
        yield engine.caveat
    if isinstance(engine, TimedRecord) and engine.rtf_on_busy_machine:
        yield "Timed while the machine was busy; --retime measures again."


def overlap(engine: EngineRecord) -> str:
    """A warning that the engine may have been trained on what tests it. Empty if nothing shows that."""
    overlaps = engine.training_overlap or []
    unsure = [
        f"{each.data} through {each.via}" if each.via else f"{each.data} itself, if perhaps another split"
        for each in overlaps
        if each.same_part is None
    ]
    said = [
        f"⚠ Trained on the part of {each.data} that this test uses." for each in overlaps if each.same_part
    ]
    if unsure:
        said.append(f"⚠ May overlap {'; '.join(unsure)}.")
    said += [
        f"This test uses another part of {each.data}, with other speakers."
        for each in overlaps
        if each.same_part is False
    ]
    return " ".join(said)


def flagged(name: str, *engines: EngineRecord) -> str:
    """For a table. The engines' caveats explain the mark."""
    return f"{name} ⚠" if any(map(shares_test_data, engines)) else name


def shares_test_data(engine: EngineRecord) -> bool:
    """Whether it was trained on a data set of the test, and not known to be on another part of it."""
    return any(not each.via and each.same_part is not False for each in engine.training_overlap or [])


def failures(failed: Iterable[Failure]) -> list[Section]:
    lines = [f"{each.backend}, {counted(each.rows, 'row')}: {'; '.join(each.reasons)}" for each in failed]
    return [Section("Failures", [Bullets(lines)])] if lines else []


def condition_name(condition: Licensed) -> str:
    return f"{condition.name} †" if condition.non_commercial else condition.name


def non_commercial_note(conditions: Iterable[Licensed]) -> list[Paragraph]:
    marked = any(condition.non_commercial for condition in conditions)
    return [Paragraph("† Uses ESC-50 noise, which is for non-commercial use only.")] if marked else []


def clustering(unit: str) -> str:
    if unit == "speaker":
        return "clustered by speaker"
    return "clustered by source recording, as speakers are unknown or fewer than five"
