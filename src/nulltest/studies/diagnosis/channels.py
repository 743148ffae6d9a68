"""Which of the user's calls have the caller and the agent apart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from nulltest.audio.reading import channel_count, channels_differ
from nulltest.base.errors import InputError, raise_problems
from nulltest.base.notes import Note, such_as
from nulltest.data.corpus import Clip, Corpus
from nulltest.results.diagnosis.records import Channels
from nulltest.run.pool import Worker
from nulltest.run.session import Session
from nulltest.scoring.parties import are_the_same

_LEFT_OUT: dict[Channels, str] = {
    "mono": "Calls left out as they have only one channel",
    "identical": "Calls left out as both of their channels hold the same sound",
}


class Separated(NamedTuple):
    corpus: Corpus
    channels: Channels


def separated(session: Session, corpus: Corpus) -> Separated:
    """A call that mixes both parties would spoil the others' figures. So it is used only if all calls do."""

    def check(_: Worker, clip: Clip) -> Channels | InputError:
        try:
            return _channels_of(clip)
        except InputError as error:
            return error

    by_id = {clip.id: found for clip, found in session.map("Checking channels", check, corpus.clips)}
    raise_problems(sorted(str(found) for found in by_id.values() if isinstance(found, InputError)))

    def those(*kinds: Channels) -> list[Clip]:
        return [clip for clip in corpus.clips if by_id[clip.id] in kinds]

    apart = those("two", "agent not given")
    if not apart:
        mixed = [_alone(clip, by_id[clip.id] == "mono") for clip in corpus.clips]
        return Separated(replace(corpus, clips=mixed), "identical" if those("identical") else "mono")
    if unchosen := [clip for clip in those("agent not given") if clip.channel is None]:
        raise InputError(
            f"{unchosen[0].source.path()}: has channels that differ, as {len(unchosen):,} of the calls do. "
            "Say who is on which, counting from 0, as in --channel 0 --agent-channel 1 for the caller on the left."
        )
    notes = [note for kind, what in _LEFT_OUT.items() for note in left_out(what, those(kind))]
    kept = replace(corpus, clips=apart, notes=[*corpus.notes, *notes])
    return Separated(kept, "two" if those("two") else "agent not given")


def left_out(what: str, clips: Sequence[Clip]) -> list[str]:
    return [Note(f"{what}: {len(clips):,}", such_as(clips[0].source.name), ".")] if clips else []


def _channels_of(clip: Clip) -> Channels:
    path = clip.source.path()
    if clip.agent_side is None and channel_count(path) == 1:
        return "mono"
    if not clip.has_far_end:
        return "agent not given" if channels_differ(path) else "identical"
    caller, agent = clip.load(), clip.far_end()
    return "identical" if agent and are_the_same(caller, agent) else "two"


def _alone(clip: Clip, is_mono: bool) -> Clip:
    channel = None if is_mono else clip.channel
    return replace(clip, channel=channel, agent_channel=None, agent_side=None, least_channels=1)
