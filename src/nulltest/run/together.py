"""Has Whisper hear one input's streams in one call, which is quicker and gives the same transcripts."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault
from nulltest.engines.recognizers.whisper_together import ADAPTERS, WINDOW_S, transcribe_together
from nulltest.run import keys
from nulltest.run.engine import Engine, working
from nulltest.run.streams import Stream, Streams

_MOST_STREAMS = 9


def heard_together(
    streams: Streams, backends: Sequence[Engine], recognizers: Sequence[Engine]
) -> Iterator[Stream]:
    """Each backend's stream. Whisper's transcript of it is in the cache by then, if that could be shared."""
    # Only a clip's first window is shared, and all the outputs are held at once.
    is_short = streams.item.facts.seconds <= WINDOW_S
    whispers = [each for each in working(recognizers) if is_short and each.spec.adapter in ADAPTERS]
    size = _MOST_STREAMS if whispers else 1
    for start in range(0, len(backends), size):
        group = [streams.behind(backend) for backend in backends[start : start + size]]
        for recognizer in whispers:
            _fill_cache(group, recognizer)
        yield from group


def _fill_cache(streams: Sequence[Stream], recognizer: Engine) -> None:
    """What fails here is left to its own stream, which then names the culprit."""
    session, worker = streams[0].session, streams[0].worker
    outputs: dict[str, Audio] = {}
    for stream in streams:
        if stream.stored_transcript(recognizer) is None:
            with suppress(EngineFault):
                outputs[stream.output_digest] = stream.output
    # In one order for every job, so that no two wait for each other.
    wanted = {keys.transcript(recognizer.key, digest): outputs[digest] for digest in sorted(outputs)}
    with ExitStack() as turns, suppress(EngineFault):
        for key in wanted:
            turns.enter_context(session.cache.making(key))
        wanted = {key: audio for key, audio in wanted.items() if session.cache.get(key) is None}
        if len(wanted) > 1:
            texts = session.call_with_several(worker, recognizer, transcribe_together, [*wanted.values()])
            for key, text in zip(wanted, texts, strict=True):
                session.cache.put(key, text)
