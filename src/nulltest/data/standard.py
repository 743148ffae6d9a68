"""The standard corpus: pinned LibriSpeech dev-clean clips with their forced word alignments."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from nulltest.base.errors import InputError
from nulltest.base.files import numbered_lines
from nulltest.data.corpus import STANDARD_LEVEL_DBFS, Clip, Corpus, first_speakers, shuffled
from nulltest.data.fetch import locate
from nulltest.data.manifest import PinnedFile, pinned_files, pinned_under
from nulltest.data.sources import pinned
from nulltest.data.transcripts import read_transcripts
from nulltest.scoring.frames import LABEL_RATE, Labels, union

SPEAKERS = 10
CLIPS = 1
ALIGNMENT_SOURCE = "forced alignment (Montreal Forced Aligner)"
# A speaker's clips of this many words come first, so that ten hold about the protocol's 190 on any seed.
_TYPICAL_WORDS = range(14, 25)
_SPEECH = "data/librispeech/LibriSpeech/dev-clean/"
_ALIGNMENTS = "data/librispeech-alignments/"


def standard_files() -> list[PinnedFile]:
    return pinned_under(_SPEECH, ".flac")


def standard_speakers() -> dict[str, list[PinnedFile]]:
    by_speaker = defaultdict(list)
    for file in standard_files():
        by_speaker[file.name.partition("-")[0]].append(file)
    return dict(by_speaker)


def standard_corpus(speakers: int | None, each: int | None, seed: int) -> Corpus:
    by_speaker = standard_speakers()
    most = max(map(len, by_speaker.values()))
    if (each or CLIPS) > most:
        raise InputError(f"--clips {each}: the standard corpus has {most} for each speaker. Ask for fewer.")
    chosen = first_speakers(by_speaker, speakers or SPEAKERS, seed)
    return corpus_with([name for speaker in chosen for name in clips_of(speaker, seed)[: each or CLIPS]])


def clips_of(speaker: str, seed: int) -> list[str]:
    """The ids of a speaker's clips, in the order in which they are drawn."""
    texts = _transcripts(speaker)
    order = shuffled(map(_id, pinned_under(f"{_SPEECH}{speaker}/", ".flac")), seed)
    return sorted(order, key=lambda name: len(texts[name].split()) not in _TYPICAL_WORDS)


def corpus_with(ids: Collection[str]) -> Corpus:
    """These clips of the standard corpus, with their transcripts and at the standard level."""
    corpus = corpus_of([file for file in standard_files() if _id(file) in ids])
    texts: dict[str, str] = {}
    for speaker in {name.partition("-")[0] for name in ids}:
        texts |= _transcripts(speaker)
    note = "The speech is read from audiobooks and set to -26 dBFS. Your own calls may give another answer."
    clips = [replace(clip, reference=texts[clip.id], level_dbfs=STANDARD_LEVEL_DBFS) for clip in corpus.clips]
    return replace(corpus, clips=clips, notes=[note])


def corpus_of(chosen: Collection[PinnedFile]) -> Corpus:
    """These files of the standard corpus with their labels, as recorded and without transcripts."""
    spoken = _spoken_intervals({_id(file) for file in chosen})
    words = {file: _words(file, spoken[_id(file)]) for file in chosen}
    clips = [
        Clip(
            id=_id(file),
            source=pinned(file),
            speaker=file.name.partition("-")[0],
            labels=Labels(union(word[:2] for word in words[file]), ALIGNMENT_SOURCE),
            words=words[file],
        )
        for file in sorted(chosen, key=_id)
    ]
    return Corpus(
        "LibriSpeech dev-clean",
        clips,
        "CC BY 4.0 (Panayotov, Chen, Povey and Khudanpur); alignments published by Corentin Jemine",
        ["The speech is read from audiobooks. Your own calls may give another answer."],
    )


def _id(file: PinnedFile) -> str:
    return file.name.removesuffix(".flac")


def _transcripts(speaker: str) -> dict[str, str]:
    tables = (read_transcripts(locate(table)) for table in pinned_under(f"{_SPEECH}{speaker}/", ".trans.txt"))
    return {name: text for table in tables for name, (_, text) in table.items()}


def _spoken_intervals(ids: Collection[str]) -> dict[str, list[tuple[int, str]]]:
    """For each clip, its words and the numbers of their intervals."""
    spoken: dict[str, list[tuple[int, str]]] = defaultdict(list)
    current = ""
    for _, line in numbered_lines(locate(pinned_files()[f"{_ALIGNMENTS}words_and_indices.txt"])):
        head, _, word = line.partition(":")
        if not head.isdigit():
            current = head
        elif word and current in ids:
            spoken[current].append((int(head), word.strip()))
    return spoken


def _words(audio: PinnedFile, spoken: list[tuple[int, str]]) -> tuple[tuple[int, int, str], ...]:
    path = audio.path.replace(_SPEECH, f"{_ALIGNMENTS}dev-clean/").removesuffix(".flac") + ".list"
    ends = [round(float(line) * LABEL_RATE) for _, line in numbered_lines(locate(pinned_files()[path]))]
    # The word list leaves out the opening silence, so word i runs from end i to end i + 1.
    return tuple((ends[index], ends[index + 1], word) for index, word in spoken)
