"""Audio that was enhanced elsewhere: which file answers which input, and how far it lags."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nulltest.audio.align import measure_lag, shifted
from nulltest.audio.reading import SUFFIXES, read_audio
from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault, InputError, raise_problems
from nulltest.base.files import files_under
from nulltest.base.hashes import digest
from nulltest.data.sources import Source
from nulltest.run.bench import Bench
from nulltest.run.engine import Engine
from nulltest.run.inputs import TAG_LENGTH, Input
from nulltest.run.pool import Worker
from nulltest.run.prepare import own_code

_MOST_LAG_S = 2
_ALIGNED_ON_S = 60
_SAME_LAG_S = 0.002  # A lag this near the commonest is that one, measured less well.
_TAGGED = re.compile(rf"(?<![0-9a-z])n([0-9a-f]{{{TAG_LENGTH}}})(?![0-9a-z])")
_DECORATION = r"(?:enhanced|enh|denoised|processed|cleaned|output|out)"
_DECORATED = re.compile(rf"^{_DECORATION}[-_. ]|[-_. ]{_DECORATION}$")


@dataclass(frozen=True)
class ProcessedFile:
    path: Path
    lag_s: float | None = None

    def aligned_with(self, given: Audio) -> Audio:
        """The lag is removed at the file's own rate, where it is a whole number of samples."""
        audio = read_audio(self.path)
        length = -(-len(given) * audio.rate // given.rate)
        moved = shifted(audio.samples, round((self.lag_s or 0) * audio.rate), length)
        return Audio(moved, audio.rate).at(given.rate, len(given))


def processed_output(engine: Engine, item: Input, given: Audio) -> Audio:
    if item.tag not in engine.processed:
        raise EngineFault(f"its folder has no file for this clip, such as {item.file_stem}.wav")
    return engine.processed[item.tag].aligned_with(given)


def attach_files(bench: Bench, backends: Sequence[Engine], inputs: Sequence[Input]) -> None:
    """Finds, reads and aligns every file of each `files:` backend before an engine runs."""
    for engine in backends:
        if engine.spec.processed and inputs:
            engine.findings.append(
                "Processed elsewhere: not verified to stream, and its cost and latency are unknown."
            )
            _align(bench, engine, _match(engine, engine.spec.processed, inputs))


def _match(engine: Engine, folder: Path, inputs: Sequence[Input]) -> dict[Input, Path]:
    """By the tag in a saved input's name, which survives new folders, prefixes and endings. Else by name."""
    index: dict[str, list[Path]] = defaultdict(list)
    stale = {}
    for file in (files := files_under(folder, SUFFIXES)):
        parts = file.relative_to(folder).with_suffix("").as_posix().casefold().split("/")
        if tag := _TAGGED.search(parts[-1]):
            index[tag[0]].append(file)
            stale[parts[-1][: tag.start()]] = file
        else:
            for stem in {parts[-1], _DECORATED.sub("", parts[-1])}:
                for start in range(len(parts)):
                    index["/".join([*parts[start:-1], stem])].append(file)
    one_condition = len({item.condition.name for item in inputs}) == 1
    names = {item: _names(item, one_condition) for item in inputs}
    claims = Counter(name for own in names.values() for name in own)
    matched, problems, by_name = {}, [], 0
    for item, own in names.items():
        name = next((name for name in own if name in index and claims[name] == 1), None)
        if name and index[name][1:]:
            problems.append(
                f"{index[name][0]} and {index[name][1]} are both for {item.clip.id} in {item.condition.name}. "
                "Name the folder of one engine."
            )
        elif name:
            matched[item] = index[name][0]
            by_name += name != item.tag and bool(item.condition.definition())
        elif other := stale.get(item.file_stem.casefold().removesuffix(item.tag)):
            problems.append(
                f"{other}: was made from another input than this run's. "
                "Give the corpus, seed, noise and rooms of the run that saved it."
            )
    raise_problems(problems)
    if not matched:
        raise InputError(
            f"{folder}: none of its {len(files):,} audio files is for this run, which expects names such as "
            f"{inputs[0].file_stem}.wav. Write the inputs with --save-audio and the same options, and keep their names."
        )
    if by_name:
        engine.findings.append(
            f"Files that lack their input's tag, so that the same noise is taken on trust: {by_name:,}."
        )
    if missing := len(inputs) - len(matched):
        engine.findings.append(f"Its folder lacks {missing:,} of the {len(inputs):,} files.")
    return matched


def _names(item: Input, one_condition: bool) -> list[str]:
    """The surest first."""
    clip = item.clip
    recording = Path(clip.source.name).with_suffix("").as_posix()
    own = [clip.id, *([] if clip.span else [recording, recording.rpartition("/")[2]])]
    bare = own if one_condition or not item.condition.definition() else []
    named = [item.tag, *(f"{item.condition.name}/{name}" for name in own), *bare]
    return list(dict.fromkeys(name.casefold() for name in named))


def _align(bench: Bench, engine: Engine, matched: dict[Input, Path]) -> None:
    code = own_code(f"{__name__}:_lag")

    def measured(_: Worker, item: Input) -> tuple[str, float | None] | InputError:
        try:
            key = digest("lag", Source("", matched[item]).digest(), item.digest, code)
            if (known := bench.cache.get(key)) is None:
                bench.cache.put(key, known := [_lag(matched[item], item.signal().audio)])
        except InputError as error:
            return error
        return key, known[0]

    bench.progress.start(f"Aligning {engine.id}", len(matched))
    found, problems = {}, []
    for item, result in bench.pool.map(measured, matched):
        if isinstance(result, InputError):
            problems.append(str(result))
        else:
            found[item] = result
        bench.progress.advance()
    raise_problems(sorted(problems))
    lags = Counter(sorted(lag for _, lag in found.values() if lag is not None))
    usual = lags.most_common(1)[0][0] if lags else 0.0
    for item, (_, lag) in found.items():
        file = ProcessedFile(matched[item], usual)
        engine.processed[item.tag] = (
            file if lag is None or abs(lag - usual) <= _SAME_LAG_S else replace(file, lag_s=lag)
        )
    engine.key = digest(sorted((key, engine.processed[item.tag].lag_s) for item, (key, _) in found.items()))
    applied = sorted(1000 * (file.lag_s or 0) for file in engine.processed.values())
    spread = f"{applied[0]:.1f}" + f" to {applied[-1]:.1f}" * (applied[0] != applied[-1])
    engine.findings.append(f"A lag of {spread} ms was removed.")
    if unclear := len(found) - lags.total():
        engine.findings.append(
            f"In {unclear:,} of {len(found):,} files no lag stood out: "
            "they may be silent, resynthesized or of other audio."
        )


def _lag(path: Path, given: Audio) -> float | None:
    audio = read_audio(path)
    if abs(audio.seconds - given.seconds) > _MOST_LAG_S:
        raise InputError(
            f"{path}: lasts {audio.seconds:.1f} s, and its input {given.seconds:.1f} s. "
            "Ask for it whole, with no pauses cut."
        )
    source = Audio(given.samples[: _ALIGNED_ON_S * given.rate], given.rate).at(audio.rate).samples
    lag = measure_lag(source, audio.samples[: _ALIGNED_ON_S * audio.rate], _MOST_LAG_S * audio.rate)
    return None if lag is None else lag / audio.rate
