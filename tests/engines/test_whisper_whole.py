"""Speech that needs more tokens than Whisper writes for one window."""

from dataclasses import replace

import numpy as np
import pytest
from support import mirrored

from nulltest.audio.reading import read_audio
from nulltest.base.progress import Progress
from nulltest.engines.loading import Declared, build
from nulltest.engines.registry import find_engine
from nulltest.run.device import BATCHED
from nulltest.run.prepare import prepare
from nulltest.run.session import Session

RATE = 16_000


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("faster-whisper:base", {}),
        ("faster-whisper:base", {"adapter": BATCHED, "settings": {"device": "cpu"}}),
    ],
)
def test_a_window_that_fills_the_decoder_is_transcribed_to_its_end(name, changes, monkeypatch):
    """The corpora have no language that needs 224 tokens in a window, so the decoder gets room for only 24."""
    monkeypatch.setattr(Session, "load", lambda *_: Declared(RATE, *[None] * 7, files=[]))
    with Session(1, None, Progress()) as session:
        (engine,) = prepare(session, [replace(find_engine("recognizer", name), language="fr", **changes)])
    recognizer = build(engine.spec, engine.weights.path)
    recognizer._model.max_length = 48
    # Les deux composés réagissent [...] ont déclaré des chercheurs de l'université: 40 tokens.
    samples = read_audio(mirrored("data/multilingual/fr/fleurs-fr-008.ogg")).at(RATE).samples
    text = recognizer.transcribe(samples).lower()
    assert text.startswith("les deux") and "université" in text[-20:]


@pytest.mark.parametrize(
    ("tokens", "is_cut"),
    [
        (list(range(223)), False),
        (list(range(224)), True),
        ([*range(218), *[7] * 6], True),  # A stutter is no loop.
        ([*range(100), *[7] * 124], False),
        ([*range(14), *list(range(70)) * 3], False),
    ],
)
def test_a_loop_gets_no_more_room(tokens, is_cut):
    from nulltest.engines.recognizers.whisper_whole import was_cut_short

    assert was_cut_short(np.zeros(20 * RATE), tokens, 448) == is_cut
