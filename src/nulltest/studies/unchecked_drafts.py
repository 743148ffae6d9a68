"""Keeps a model's own output from serving as the truth that it is judged by."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nulltest.base.notes import Note, such_as
from nulltest.data.corpus import Clip, Corpus
from nulltest.data.transcripts import whisper
from nulltest.data.transcripts.reading import RECOGNIZERS
from nulltest.engines.registry import ENGLISH_STT
from nulltest.engines.spec import EngineSpec
from nulltest.studies.config import Settings


def without_unchecked(corpus: Corpus, settings: Settings[Any]) -> Corpus:
    """A draft counts as nothing while it has its mark. Nor do a recognizer's replies where it is under test."""
    labels = [clip for clip in corpus.clips if clip.labels and clip.labels.is_draft]
    texts = [clip for clip in corpus.clips if clip.drafted_by not in (None, *RECOGNIZERS)]
    replies = [clip for clip in corpus.clips if clip.drafted_by in RECOGNIZERS]
    tested = _makers_under_test(settings) if replies else set()
    replies = [clip for clip in replies if clip.drafted_by in tested]
    makers = " or ".join(sorted({str(clip.drafted_by) for clip in replies}))
    notes = [
        *_note(
            "Speech labels that are still drafts, and so judge nothing",
            labels,
            "A detector drew them. Correct them in Audacity, and delete the label that marks them as model-labelled.",
        ),
        *_note(
            "Transcripts that are still drafts, and so judge nothing",
            texts,
            "A recognizer wrote them. Correct them by ear, and delete the line that marks them as model-labelled.",
        ),
        *_note(
            f"Transcripts that are {makers}'s own replies, and so cannot judge it",
            replies,
            "Choose another recognizer with --stt, or correct the drafts that `nulltest data label` writes.",
        ),
    ]
    unlabelled, untranscribed = ({clip.id for clip in clips} for clips in (labels, [*texts, *replies]))

    def checked(clip: Clip) -> Clip:
        if clip.id in unlabelled:
            clip = replace(clip, labels=None)
        return replace(clip, reference=None, drafted_by=None) if clip.id in untranscribed else clip

    return replace(corpus, clips=list(map(checked, corpus.clips)), notes=[*corpus.notes, *notes])


def _makers_under_test(settings: Settings[Any]) -> set[str | None]:
    names = getattr(settings.values, "stt", ["none"])
    if [name.lower() for name in names or []] == ["none"]:
        return set()
    specs = settings.engines("stt", "recognizer", [ENGLISH_STT])  # Every language's default is a Whisper.
    return {whisper.MAKER if _is_whisper(spec) else spec.service for spec in specs}


def _is_whisper(spec: EngineSpec) -> bool:
    """By the name of its class or its model, whichever library runs it."""
    names = str(spec.adapter).rpartition(":")[2], Path(str(spec.weights)).name
    return spec.service == "OpenAI" or any("whisper" in name.lower() for name in names)


def _note(what: str, clips: Sequence[Clip], remedy: str) -> list[str]:
    return [Note(f"{what}: {len(clips):,}", such_as(clips[0].source.name), f". {remedy}")] if clips else []
