"""The demo corpus that ships in the package: synthetic speech, voices and noise."""

import json
from pathlib import Path

from nulltest.base.files import numbered_lines
from nulltest.data.corpus import STANDARD_LEVEL_DBFS, Clip, Corpus
from nulltest.data.sources import Source
from nulltest.scoring.frames import Labels, spans_from_seconds

FOLDER = Path(__file__).with_name("demo")
_NOTE = "The speech and the noise are synthetic. Your own calls may give another answer."


def demo_corpus() -> Corpus:
    clips = _clips(FOLDER / "clips.jsonl", FOLDER / "speech", ".flac", "Piper's")
    return Corpus("the synthetic demo corpus (Piper voices)", clips, "MIT", [_NOTE], synthetic=True)


def eight_voices() -> Corpus:
    """Enough speakers for a verdict, with two clips each. Each voice was built from a different person's speech."""
    clips = [clip for clip in demo_corpus().clips if not clip.id.endswith("-3")]
    clips += _clips(FOLDER / "more/clips.jsonl", FOLDER / "more", ".opus", "Flite's and Festival's")
    name = "the synthetic demo corpus (Piper, Flite and Festival voices)"
    return Corpus(name, clips, "MIT", [_NOTE], synthetic=True)


def _clips(table: Path, folder: Path, suffix: str, makers: str) -> list[Clip]:
    return [
        Clip(
            id=entry["id"],
            source=Source(entry["id"] + suffix, folder / (entry["id"] + suffix)),
            speaker=entry["speaker"],
            reference=entry["text"],
            labels=Labels(
                spans_from_seconds(entry["speech"]), f"model-labelled ({makers} phoneme durations)"
            ),
            level_dbfs=STANDARD_LEVEL_DBFS,
        )
        for entry in (json.loads(line) for _, line in numbered_lines(table))
    ]
