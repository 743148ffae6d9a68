"""The corpus and the sounds that a study's settings name."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from nulltest.base.errors import InputError, raise_problems
from nulltest.base.languages import ENGLISH, primary
from nulltest.base.notes import Note, such_as
from nulltest.data import synthetic
from nulltest.data.corpora import harper_valley
from nulltest.data.corpora.finding import Reading, read_built_in, read_corpus
from nulltest.data.corpus import Corpus, subset
from nulltest.data.sounds import Sounds, choose_sounds
from nulltest.data.standard import standard_corpus
from nulltest.studies.config import Settings
from nulltest.studies.unchecked_drafts import without_unchecked


def open_corpus(settings: Settings[Any]) -> Corpus:
    config, path = settings.values, settings.path("corpus")
    if path is None:
        check_standard(settings)
        return replace(standard_corpus(config.speakers, config.clips, config.seed), language=config.language)
    corpus = whole_corpus(settings, path)
    if corpus.problems:
        raise_problems([*corpus.problems, *corpus.absent])
    return replace(corpus, clips=subset(corpus.clips, config.speakers, config.clips, config.seed))


def whole_corpus(settings: Settings[Any], path: Path, is_check: bool = False) -> Corpus:
    config = settings.values
    if path == synthetic.FOLDER:
        return replace(synthetic.demo_corpus(), language=config.language)
    reading = Reading(
        config.channel, config.agent_channel, settings.path("labels"), config.language, is_check
    )
    is_built_in = config.corpus == Path(harper_valley.NAME) and not path.exists()
    return without_unchecked(read_built_in(reading) if is_built_in else read_corpus(path, reading), settings)


def check_standard(settings: Settings[Any]) -> None:
    config = settings.values
    given = {
        "labels": config.labels,
        "agent_channel": config.agent_channel is not None,
        "language": primary(config.language or ENGLISH) != ENGLISH,
    }
    for key in filter(given.get, given):
        raise InputError(
            f"{settings.where((key,))}: the standard corpus is English, mono and labelled. Give --corpus too."
        )


def open_sounds(settings: Settings[Any]) -> Sounds:
    is_demo = settings.path("corpus") == synthetic.FOLDER
    return choose_sounds(
        settings.path("noise"), settings.path("rir"), synthetic.FOLDER / "voices" if is_demo else None
    )


def labelled(corpus: Corpus) -> Corpus:
    clips = [clip for clip in corpus.clips if clip.labels]
    if not clips:
        problem = (
            f"{corpus.name}: no recording has speech labels that can be used. Put RTTM, TextGrid, CTM, .scv or "
            "Audacity label files beside the audio, or name their folder with --labels. With no labels at all, "
            "`nulltest turns` can still diagnose calls."
        )
        raise InputError("\n".join([problem, *corpus.notes]))
    oddities = {
        "left out for want of labels": [clip for clip in corpus.clips if not clip.labels],
        "whose labels mark no speech": [clip for clip in clips if clip.labels and not clip.labels.speech],
    }
    notes = [
        Note(f"Recordings {what}: {len(odd):,}", such_as(odd[0].source.name), ".")
        for what, odd in oddities.items()
        if odd
    ]
    return replace(corpus, clips=clips, notes=[*corpus.notes, *notes])
