"""The first release's cached transcripts are served where they were right, and only there."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nulltest.audio.samples import Audio
from nulltest.base.progress import Progress
from nulltest.engines import imports
from nulltest.engines.loading import Declared
from nulltest.engines.registry import find_engine
from nulltest.run import keys
from nulltest.run.listeners import transcript
from nulltest.run.prepare import prepare
from nulltest.run.session import Session

pytestmark = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="A key hashes a syntax tree, which each Python spells its own way"
)

AUDIO = Audio(np.zeros(16_000, np.float32), 16_000)
# As the first release gave them, on the machine that `answer` describes.
KEYS = {
    ("faster-whisper:base.en", "en"): "dc5df7051c2538339decaeccc0896d33f33b588b5033d10749c0ec71af817875",
    ("faster-whisper:base", "hi"): "12bd68389084edad9fdea2f653e7ecbf21ec5f126c6ce6dc948cec2f96f80fb3",
    ("wav2vec2", "en"): "c0a0f9db9936c8ffa894d2dab166b73c2f2aa5c7459adf6e74de9c8ed6b607e1",
    ("pocketsphinx", "en"): "0916f649cd14884afc39c99951b731f19c3e8d354885ceb2e9baf1f6d286d081",
    ("onnx-asr", "en"): "61532fe10b966bbbe530d447379ebe2467d9727e2e8eac325b9d200dbdf213c0",
}


@pytest.fixture
def answer(monkeypatch):
    """What a recognizer answers, with `cached` stored under the first release's key."""
    monkeypatch.setattr(imports, "package_version", lambda _: "1")
    monkeypatch.setattr(keys, "code_digest", imports.code_digest.__wrapped__)
    monkeypatch.setattr("nulltest.run.session.hardware", lambda: "CPU")
    monkeypatch.setattr(Session, "load", lambda *_: Declared(16_000, *[None] * 7, files=[]))
    monkeypatch.setattr(Session, "call", lambda *_: "transcribed again")
    Path("parakeet").mkdir()
    Path("parakeet/config.json").write_text('{"model_type": "nemo-conformer-tdt"}')
    monkeypatch.setattr("nulltest.engines.recognizers.onnx_models.hub_folder", lambda *_: Path("parakeet"))

    def answer(name, language, cached):
        with Session(1, None, Progress()) as session:
            session.cache.put(keys.transcript(KEYS[name, language], AUDIO.digest()), cached)
            (engine,) = prepare(session, [replace(find_engine("recognizer", name), language=language)])
            return transcript(session, session.any_worker, engine, AUDIO, AUDIO.digest()).text

    return answer


@pytest.mark.parametrize(("name", "language"), KEYS)
def test_a_right_transcript_is_served(answer, name, language):
    assert answer(name, language, "as it was") == "as it was"


def test_so_is_a_long_call_in_english(answer):
    assert answer("faster-whisper:base.en", "en", "and so on " * 500) == "and so on " * 500


def test_one_that_may_have_been_cut_is_not(answer):
    hindi = (
        "पिछले महीने मेरे खाते से दो बार पैसे कट गए थे। मैंने शाखा में जाकर शिकायत की थी लेकिन अभी तक कोई जवाब नहीं मिला। "
    )
    assert answer("faster-whisper:base", "hi", hindi * 2) == "transcribed again"
