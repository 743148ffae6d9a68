"""Which study `nulltest tune` runs: the one on a listener's marks, or the one on labels and transcripts."""

import os
from pathlib import Path
from typing import Any

from nulltest.studies.config import Settings, read_settings
from nulltest.studies.flow import Study, run_study
from nulltest.studies.tune.config import TuneConfig
from nulltest.studies.tune.labelled import LabelledTuning
from nulltest.studies.tune.marked import MarkedTuning


def run_tuning(config: str | os.PathLike[str] | None = None, **options: Any) -> dict[str, Any]:
    """Runs the tuner, writes front-end.yaml and tuning.json, and returns the content of the latter.

    `config` is a YAML file. The options are that file's keys, and win over it. Raises InputError.
    """
    settings = read_settings(TuneConfig, None if config is None else Path(config), options)
    return run_study(tuning_study(settings), config, options)


def tuning_study(settings: Settings[TuneConfig]) -> type[Study[TuneConfig, Any]]:
    return MarkedTuning if settings.values.marks else LabelledTuning
