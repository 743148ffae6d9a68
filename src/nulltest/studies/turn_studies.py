"""Which study `nulltest turns` runs: the benchmark where there are speech labels, and else the diagnosis."""

import os
from pathlib import Path
from typing import Any

from nulltest.base.errors import InputError
from nulltest.studies.config import CallsConfig, Settings, read_settings
from nulltest.studies.diagnosis.study import DiagnosisStudy
from nulltest.studies.flow import Study, run_study
from nulltest.studies.material import open_corpus
from nulltest.studies.turns.study import TurnStudy


def run_turns(config: str | os.PathLike[str] | None = None, **options: Any) -> dict[str, Any]:
    """Runs the turn benchmark, writes its folder and returns the content of its turns.json.

    On recordings with no speech labels it runs the diagnosis, and returns its diagnosis.json.
    `config` is a YAML file. The options are that file's keys, and win over it. Raises InputError.
    """
    settings = read_settings(CallsConfig, None if config is None else Path(config), options)
    return run_study(turn_study(settings), config, options)


def turn_study(settings: Settings[CallsConfig]) -> type[Study[Any, Any]]:
    config = settings.values
    asked = [key for key in ("marks", "ignore_labels") if getattr(config, key)]
    if config.corpus is None or config.compose:
        for key in asked:
            remedy = "Leave out --compose." if config.corpus else "Give --corpus too."
            raise InputError(f"{settings.where((key,))}: is for calls as they were recorded. {remedy}")
        return TurnStudy
    # Whoever names a folder of labels wants them used, or to be told why they were not.
    if not asked and (config.labels or any(clip.labels for clip in open_corpus(settings).clips)):
        return TurnStudy
    return DiagnosisStudy
