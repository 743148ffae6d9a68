"""The one sequence of every study: plan, work, summarize and store."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from nulltest.base.errors import DryRun
from nulltest.base.progress import Progress
from nulltest.results import folder
from nulltest.results.plain import Record, to_plain
from nulltest.results.records import Summary
from nulltest.run.engine import Engine
from nulltest.run.session import Session
from nulltest.studies.config import Config, Settings, StudyConfig, read_settings

Work = TypeVar("Work")


@dataclass(frozen=True)
class Results:
    record: Record  # It marks the folder as whole.
    summary: Summary
    files: Mapping[str, str | bytes | Path]  # All but the record, by their paths in the folder.
    needed: Sequence[Engine]  # Without one of these, the run is not what was asked for.


class Study(ABC, Generic[Config, Work]):
    """Making one is its plan: that checks every name and reads the corpus, and runs no engine."""

    name: ClassVar[str]  # Its files are listed under this in `base.outputs`.
    config_type: ClassVar[type[StudyConfig]]

    def __init__(self, settings: Settings[Config], progress: Progress) -> None:
        self.settings = settings
        self.config = settings.values
        self.progress = progress
        for note in settings.upgrades:
            progress.note(note)

    @abstractmethod
    def work(self, session: Session) -> Work:
        """Makes every engine call. Raises DryRun after its forecast, if that is all that was asked for."""

    @abstractmethod
    def summarize(self, work: Work) -> Results: ...

    def session(self) -> Session:
        return Session(self.config.jobs, self.config.timeout, self.progress, self.config.cluster)


@dataclass(frozen=True)
class Outcome:
    summary: Summary
    out: Path
    engine_calls: int
    complete: bool  # No row failed, and every engine and condition that the user named ran.


def conduct(
    kind: type[Study[Config, Any]],
    settings: Settings[Config],
    progress: Progress,
    write_report: Callable[[Summary, Path], None] = lambda *_: None,
) -> Outcome:
    out = settings.out
    folder.check_out(out, kind.name)
    study = kind(settings, progress)
    folder.clear_leftovers(out)
    with study.session() as session:
        results = study.summarize(study.work(session))
        summary = results.summary
        folder.store(out, results.record, results.files, progress, lambda: write_report(summary, out))
    complete = (
        not summary.failures
        and all(engine.status == "ok" for engine in results.needed)
        and not any(condition.blocked for condition in summary.conditions)
    )
    return Outcome(summary, out, session.calls.total(), complete)


def run_study(
    kind: type[Study[Any, Any]], config: str | os.PathLike[str] | None, options: Mapping[str, Any]
) -> dict[str, Any]:
    """For the public functions: the summary as plain values, or the forecast of a dry run."""
    settings = read_settings(kind.config_type, None if config is None else Path(config), options)
    try:
        return dict(to_plain(conduct(kind, settings, Progress()).summary))
    except DryRun as stop:
        return stop.forecast
