"""A study's calls, as the archive that its page draws and plays."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from nulltest.audio import opus
from nulltest.audio.samples import Audio
from nulltest.results.excerpt_zip import pack
from nulltest.results.timelines.archive import ARCHIVE
from nulltest.results.timelines.records import Call, MomentCount, MomentKind, Piece, Question, Timelines
from nulltest.run import keys
from nulltest.run.session import Session
from nulltest.studies.timelines.calls import Asked, FollowedCall
from nulltest.studies.timelines.choice import (
    AGENT_BITRATE,
    CALLER_BITRATE,
    CONTEXT_SECONDS,
    LONGEST_SECONDS,
    Choice,
)
from nulltest.studies.timelines.drawing import moments_of, wave


def timeline_files(
    session: Session, calls: Sequence[FollowedCall], asked: Sequence[Asked] = ()
) -> dict[str, bytes]:
    """Files for the run's folder, by their paths in it. `asked` is the sample to mark, in its order."""
    calls = [call for call in calls if call.setups]
    if not calls:
        return {}
    choice = Choice(calls, asked)
    kept = list(filter(choice.has, calls))
    made = dict(session.map("Cutting excerpts", lambda _, call: _stored(session, call, choice), kept))
    questions = [
        Question(id=each.id, call=kept.index(call), start=start, end=end, reference=reference)
        for each, call, (start, end), reference in choice.sample
    ]
    timelines = Timelines(
        all_calls=len(calls),
        all_seconds=sum(call.item.facts.seconds for call in calls),
        context=CONTEXT_SECONDS,
        longest_play=LONGEST_SECONDS,
        counts=_counts(calls),
        calls=[made[call][0] for call in kept],
        questions=questions,
    )
    sounds = {name: sound for _, own in made.values() for name, sound in own.items()}
    return {ARCHIVE: pack(timelines, sounds)}


def _stored(session: Session, call: FollowedCall, choice: Choice) -> tuple[Call, dict[str, bytes]]:
    item, signal = call.item, call.item.signal()
    sounds: dict[str, bytes] = {}

    def sound(audio: Audio, audio_digest: str, start: float, end: float, bitrate: int) -> str:
        key = keys.excerpt(audio_digest, None, start, end - start)
        sha256 = session.cache.get(key)
        content = session.audio.get_encoded(sha256) if sha256 else None
        if content is None:
            content = opus.encoded(_cut(audio, start, end), bitrate)
            session.cache.put(key, session.audio.put_encoded(content))
        name = f"{key.digest[:16]}.opus"
        sounds[name] = content
        return name

    far_end, far_end_digest = signal.far_end, item.facts.far_end_sha256
    pieces = []
    for start, end in choice.pieces(call):
        agent = None
        if far_end is not None and far_end_digest and _cut(far_end, start, end).samples.any():
            agent = sound(far_end, far_end_digest, start, end, AGENT_BITRATE)
        pieces.append(Piece(start, end, sound(signal.audio, item.digest, start, end, CALLER_BITRATE), agent))
    caller_wave, caller_peak = wave(signal.audio)
    agent_wave, agent_peak = wave(far_end)
    drawing = choice.drawings.get(call)
    stored = Call(
        id=item.clip.id,
        condition=item.condition.name,
        seconds=item.facts.seconds,
        caller_peak=caller_peak,
        agent_peak=agent_peak,
        pieces=pieces,
        drawing=drawing and replace(drawing, caller=caller_wave, agent=agent_wave),
    )
    return stored, sounds


def _cut(audio: Audio, start: float, end: float) -> Audio:
    return Audio(audio.samples[round(start * audio.rate) : round(end * audio.rate)], audio.rate)


def _counts(calls: Sequence[FollowedCall]) -> list[MomentCount]:
    counts: dict[tuple[str, ...], Counter[MomentKind]] = defaultdict(Counter)
    for call in calls:
        for setup in call.setups:
            own = counts[setup.backend, setup.vad, setup.endpointer, call.item.condition.name]
            own.update({kind: len(spans) for kind, spans in moments_of(call, setup).items() if spans})
    return [
        MomentCount(backend=backend, vad=vad, endpointer=endpointer, condition=condition, counts=dict(own))
        for (backend, vad, endpointer, condition), own in counts.items()
    ]
