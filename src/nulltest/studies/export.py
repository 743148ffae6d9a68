"""A corpus in one condition, as bare recordings."""

from dataclasses import dataclass
from pathlib import Path

from nulltest.audio.writing import write_channels
from nulltest.base.errors import InputError
from nulltest.base.files import safe_name
from nulltest.base.names import folded
from nulltest.base.progress import Progress
from nulltest.conditions.condition import Condition
from nulltest.results import folder
from nulltest.studies.config import MatrixConfig, Settings
from nulltest.studies.material import open_corpus, open_sounds


@dataclass(frozen=True)
class Exported:
    written: int
    with_agent: int
    licenses: dict[str, str]  # Of what is in the files, by its name.
    problems: list[str]


def export(
    settings: Settings[MatrixConfig], condition: Condition, target: Path, progress: Progress
) -> Exported:
    """The caller is on channel 0, with the samples that a study hears. The far end, if any, is on channel 1."""
    if condition.blocked:
        raise InputError(f"{condition.name}: cannot be made here. {condition.blocked}")
    source = settings.path("corpus")
    if source and source.is_dir() and target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{target}: is the corpus, or lies inside it. Write somewhere else.")
    corpus, sounds = open_corpus(settings), open_sounds(settings)
    paths = [target / f"{safe_name(clip.id)}.wav" for clip in corpus.clips]
    if there := next((path for path in paths if path.exists()), None):
        raise InputError(f"{there}: exists already. Write somewhere else, or remove it.")
    if len({folded(path.name) for path in paths}) < len(paths):
        raise InputError(f"{corpus.name}: two clips would get the same file name. Rename one.")
    folder.check_writable(target)
    progress.start("Writing", len(paths))
    with_agent, problems = 0, []
    for clip, path in zip(corpus.clips, paths, strict=True):
        try:
            signal = condition.apply(clip, sounds, settings.values.seed)
        except InputError as error:
            problems.append(str(error))
        else:
            write_channels(path, signal.audio, *([] if signal.far_end is None else [signal.far_end]))
            with_agent += signal.far_end is not None
        progress.advance()
    named = [
        (corpus.name, corpus.license),
        *((each.name, each.license) for each in condition.collections(sounds)),
    ]
    licenses = {name: license for name, license in named if license}
    return Exported(len(paths) - len(problems), with_agent, licenses, [*corpus.absent, *problems])
