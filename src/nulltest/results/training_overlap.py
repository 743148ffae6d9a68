"""Where what a model was trained on meets what it is tested on. Only their names are compared."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from msgspec.structs import replace

from nulltest.results.records import CorpusRecord, EngineRecord, Overlap, SoundRecord

Engine = TypeVar("Engine", bound=EngineRecord)


class _Family(NamedTuple):
    name: str
    own: str  # A pattern for its own names, and for those of sets cut from it.
    kin: str  # A pattern for sets that were gathered from the same place.
    place: str


_DNS = r"\bdns|deep noise suppression"
_FAMILIES = (
    _Family(
        "LibriSpeech",
        r"libri.?(speech|tts|mix)",
        rf"libri.?(vox|light)|\bmls\b|hi.?fi.?tts|{_DNS}",
        "LibriVox",
    ),
    _Family("ESC-50", r"esc.?[15]0", rf"freesound|\bfsd|{_DNS}", "Freesound"),
    _Family(
        "the Aachen rooms",
        r"aachen|\bair[-_ ](wav|rir|database)",
        r"slr.?28|dns\D{0,12}[2-5]\b",
        "OpenSLR 28",
    ),
    _Family("VoiceBank-DEMAND", r"voice.?bank|vctk|valentini", rf"\bdemand\b|{_DNS}", "DEMAND"),
)
# The parts of LibriSpeech share no speaker. train-clean-5 is cut from a larger one, so sizes are not compared.
_PART = re.compile(r"(?i)\b(?:train|dev|test)-(?:clean|other)")
# A folder with such a name says nothing of what is in it.
_COMMON = re.compile(
    r"(?i).{0,2}|(audio|call|clean|corpus|data(set)?|noise|noisy|recording|rir|room|speech|test|train|voice)s?"
)


class _WithSounds(Protocol):
    """A condition, or a family of noises."""

    @property
    def sounds(self) -> list[SoundRecord]: ...


def tested_on(
    corpus: CorpusRecord, conditions: Iterable[_WithSounds], speakers: Collection[str | None]
) -> list[str]:
    names = [corpus.name, *(sound.name for condition in conditions for sound in condition.sounds)]
    if speakers and all(re.fullmatch(r"p\d{3}", speaker or "") for speaker in speakers):  # VCTK's names
        names.append("VoiceBank")
    return names


def with_overlap(engines: Iterable[Engine], tested: Sequence[str]) -> list[Engine]:
    """A counts-only baseline has its engines' overlaps already, as it lacks the names that show them."""
    return [
        replace(engine, training_overlap=engine.training_overlap or overlaps(engine.trained_on, tested))
        for engine in engines
    ]


def overlaps(trained_on: str | None, tested: Sequence[str]) -> list[Overlap]:
    if not trained_on:
        return []
    found: dict[str, str | None] = {}
    for name in tested:
        family = next((family for family in _FAMILIES if re.search(family.own, name, re.I)), None)
        if family is None:
            stem = name.rsplit(".", 1)[0] or name
            if not _COMMON.fullmatch(stem) and re.search(
                rf"(?<!\w){re.escape(stem)}(?!\w)", trained_on, re.I
            ):
                found[name] = None
        elif re.search(f"{family.own}|{family.kin}", trained_on, re.I):
            found[family.name] = None if re.search(family.own, trained_on, re.I) else family.place
    return [
        Overlap(
            name, via, _shares_a_part(trained_on, tested) if (name, via) == ("LibriSpeech", None) else None
        )
        for name, via in found.items()
    ]


def _shares_a_part(trained_on: str, tested: Sequence[str]) -> bool | None:
    """Of LibriSpeech. None if either side does not name its parts."""
    trained = set(_PART.findall(trained_on.lower()))
    used = [set(_PART.findall(name.lower())) for name in tested if re.search(_FAMILIES[0].own, name, re.I)]
    if any(trained & parts for parts in used):
        return True
    return False if trained and all(used) else None
