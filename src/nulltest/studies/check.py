"""What a corpus holds, and everything that is wrong with it."""

from pathlib import Path
from typing import Any

from nulltest.audio.levels import active_level, rms, to_db
from nulltest.audio.offset import without_offset
from nulltest.base.errors import InputError
from nulltest.base.languages import ENGLISH
from nulltest.base.progress import Progress
from nulltest.results.check import Checked, Measured
from nulltest.results.matrix import reference_warnings
from nulltest.scoring.text import find_normalizer
from nulltest.scoring.verdicts import MIN_CLUSTERS
from nulltest.studies.config import Settings
from nulltest.studies.material import whole_corpus

_CLIPPED_SHARE = 0.001
_QUIET_DBFS = -50
_FASTEST = {"word": 5.5, "character": 14}  # For each second of activity. People seldom pass four words.


def check_corpus(settings: Settings[Any], path: Path, progress: Progress) -> Checked:
    corpus = whole_corpus(settings, path, is_check=True)
    normalizer = find_normalizer(corpus.language or ENGLISH)
    measured, problems = [], [*corpus.problems, *corpus.absent]
    problems += [f"{each.file}: {each.reason}" for each in corpus.passed_over if each.kind == "lost"]
    progress.start("Reading audio", len(corpus.clips))
    for clip in corpus.clips:
        try:
            audio = clip.load()
            clip.check_labels(audio.seconds)
            clip.far_end()
            audible, samples = without_offset(audio), audio.samples
            level = active_level(audible)
            active = audio.seconds * (rms(audible.samples) / level) ** 2 if level else 0.0
            clipped = (samples >= 0.999).sum() + (samples <= -0.999).sum() > _CLIPPED_SHARE * len(audio)
            words = len(normalizer(clip.reference or ""))
            measured.append(
                Measured(clip, audio.seconds, audio.rate, to_db(level), active, bool(clipped), words)
            )
        except InputError as error:
            problems.append(str(error))
        progress.advance()
    warnings = [
        *reference_warnings.in_text(corpus.clips, corpus.language or ENGLISH),
        *_oddities(measured, normalizer.unit),
    ]
    return Checked(corpus, normalizer.unit, measured, list(dict.fromkeys(problems)), warnings)


def _oddities(clips: list[Measured], unit: str) -> list[str]:
    signs = {
        "Digital silence": [one for one in clips if not one.active_seconds],
        f"Speech under {_QUIET_DBFS} dBFS": [
            one for one in clips if one.active_seconds and one.level_dbfs < _QUIET_DBFS
        ],
        "Clipping": [one for one in clips if one.clipped],
        f"More {unit}s than fit the speech, perhaps the other channel's or another recording's": [
            one for one in clips if one.words > _FASTEST[unit] * one.active_seconds + 5
        ],
        "An empty transcript, which says that nobody speaks": [
            one for one in clips if one.clip.reference == ""
        ],
    }
    warnings = [
        f"{sign}: {len(odd):,} of {len(clips):,} clips, such as {odd[0].clip.id}."
        for sign, odd in signs.items()
        if odd
    ]
    transcribed = [one.clip for one in clips if one.clip.reference is not None]
    speakers = {clip.speaker for clip in transcribed}
    units = max(len({clip.recording for clip in transcribed}), 0 if None in speakers else len(speakers))
    if units < MIN_CLUSTERS:
        warnings.append(
            f"A verdict on recognition needs transcripts of {MIN_CLUSTERS} speakers or recordings, and there "
            f"are {units}. `nulltest data label` drafts them."
        )
    return warnings
