"""What the turn benchmark listens to, and the truth about it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nulltest.base.errors import InputError
from nulltest.base.notes import Note
from nulltest.data.caller_turns import by_turns
from nulltest.data.conversations import Conversation, compose
from nulltest.data.corpus import Corpus
from nulltest.data.sounds import Sounds
from nulltest.results.turns.rows import TruthRow
from nulltest.run.inputs import Input
from nulltest.scoring.frames import LABEL_RATE, intersection, size_of, spans_from_seconds
from nulltest.scoring.turns import PATIENCE, Timeline, split_into_turns
from nulltest.studies.config import Settings, TurnsConfig
from nulltest.studies.material import labelled, open_corpus

STANDARD_CLIPS = 6


def turn_corpus(settings: Settings[Any]) -> Corpus:
    config = settings.values
    if config.corpus is None:
        settings = replace(
            settings, values=config.model_copy(update={"clips": config.clips or STANDARD_CLIPS})
        )
    return open_corpus(settings)


def as_conversations(corpus: Corpus, config: TurnsConfig, sounds: Sounds) -> Corpus:
    corpus = labelled(corpus)
    if config.corpus is None or config.compose:
        corpus = compose(by_turns(corpus), sounds.voices, config.seed)
        if not corpus.clips:
            raise InputError(f"{corpus.name}: its labels mark no speech, so there is nothing to compose.")
        return corpus
    sides = [clip.agent_side for clip in corpus.clips if clip.agent_side]
    if sides and all(side.speech is not None for side in sides):
        agent = "The agent's transcript says when a start is a barge-in."
    elif sides or config.agent_channel is not None:
        agent = "The agent's channel, judged by its level, says when a start is a barge-in."
    else:
        agent = "With no --agent-channel, every false start counts as a barge-in."
    turns = (
        f"A turn ends where the labels show {config.turn_gap:g} ms of silence, or where the agent answers."
    )
    return replace(corpus, notes=[*corpus.notes, Note(f"{turns} {agent}")])


def label_warnings(truths: Sequence[TruthRow], unlabelled: int) -> list[str]:
    """Why the figures may not be those of the user's calls. Labels that a detector drew hide its own faults."""
    calls = {truth.id: truth for truth in reversed(truths)}.values()
    overlapped = sum(map(_talks_through_the_agent, calls))
    warnings: list[str] = []
    if overlapped >= max(2, len(calls) / 10):
        warnings.append(
            Note(
                f"Do not rely on these figures: in {overlapped:,} of the {len(calls):,} calls, the labels have the "
                "caller speak through most of the agent's replies. A model may have drawn them, and taken a "
                "background voice or an echo for the caller. To find out, run nulltest turns with --ignore-labels."
            )
        )
    if unlabelled:
        warnings.append(
            Note(
                f"Only {len(calls):,} of your {len(calls) + unlabelled:,} calls have speech labels, and these figures "
                "leave out the rest. To diagnose them all, run again with --ignore-labels."
            )
        )
    return warnings


def _talks_through_the_agent(truth: TruthRow) -> bool:
    agent = spans_from_seconds(truth.agent or ())
    caller = spans_from_seconds(span for turn in truth.turns for span in turn)
    return size_of(intersection(caller, agent)) > size_of(agent) / 2


def timeline(item: Input, turn_gap_ms: float) -> Timeline:
    clip, length = item.clip, round(item.facts.seconds * LABEL_RATE)
    assert clip.labels
    speech = clip.labels.speech_in(length)
    if isinstance(clip, Conversation):
        # A condition may have taken the speech away.
        return Timeline(
            tuple(turn.speech for turn in clip.turns if speech), clip.agent, ((0, length),), length
        )
    agent = clip.agent_speech()
    turns = split_into_turns(speech, agent, turn_gap_ms * LABEL_RATE / 1000)
    return Timeline(turns, agent, clip.labels.scored_in(length), length)


def transcribed_part(item: Input, truth: Timeline, most_turns: int) -> tuple[str | None, int]:
    """The reference, and how much of the audio it covers. Only a composed one can be cut short."""
    clip = item.clip
    if clip.reference is None or not isinstance(clip, Conversation) or len(clip.turns) <= most_turns:
        return clip.reference, truth.length
    first = clip.turns[:most_turns]
    # Up to the end of the agent's reply, less the part that the next turn may overlap.
    end = max(first[-1].speech[-1][1] + PATIENCE, clip.agent[most_turns][1] - LABEL_RATE)
    return " ".join(str(turn.text) for turn in first if truth.turns), end
