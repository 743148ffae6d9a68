"""Sharing Whisper's decoder changes no transcript."""

import gc

import numpy as np
import pytest
from support import FAULTS, OFFLINE, calls_of, engine, mirrored, rows_of

from nulltest import run_matrix
from nulltest.audio.reading import read_audio
from nulltest.audio.samples import Audio
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.recognizers import whisper_together
from nulltest.engines.recognizers.whisper_together import transcribe_together
from nulltest.engines.recognizers.whisper_whole import WholeWhisper
from nulltest.engines.registry import find_engine
from nulltest.engines.transcribing import transcribe
from nulltest.engines.weights import find_weights
from nulltest.run import pool
from nulltest.run.session import Session


@pytest.fixture
def decoded(monkeypatch):
    """For each call of the decoder but the trials, what it gave each clip."""
    calls, decode = [], whisper_together._decoded

    def recorded(model, batch, **changed):
        results = decode(model, batch, **changed)
        if not changed:
            calls.append([(each.sequences_ids, each.scores, each.no_speech_prob) for each in results])
        return results

    monkeypatch.setattr(whisper_together, "_decoded", recorded)
    return calls


def noisy(index, level):
    clip = demo_corpus().clips[index].load()
    hiss = np.random.default_rng(index).normal(0, level, len(clip)).astype(np.float32)
    return Audio(clip.samples + hiss, clip.rate)


def test_texts_and_scores_equal_those_of_each_clip_alone_to_the_last_bit(whisper, decoded):
    silence, scrap = (Audio(np.zeros(length, np.float32), 16_000) for length in (32_000, 40))
    clips = [noisy(0, 0.08), silence, scrap, noisy(1, 0.02).at(8000)]
    texts = transcribe_together(whisper, clips)
    shared = [result for call in decoded for result in call]
    assert texts == [transcribe(whisper, clip) for clip in clips] and len(texts[3].split()) > 3
    decoded.clear()
    for clip in clips:
        transcribe_together(whisper, [clip])
    assert [result for (result,) in decoded] == shared


def test_the_windows_after_a_clips_first_are_its_own():
    engine("recognizer", "faster-whisper:base")
    recognizer = WholeWhisper(find_weights(find_engine("recognizer", "faster-whisper:base")).path, "fr")
    recognizer._model.max_length = 48  # So the clip, of 40 tokens, is heard again in halves.
    whole = read_audio(mirrored("data/multilingual/fr/fleurs-fr-008.ogg"))
    opening, text = transcribe_together(
        recognizer, [Audio(whole.samples[: 2 * whole.rate], whole.rate), whole]
    )
    assert "université" not in opening
    assert text.lower().startswith("les deux") and "université" in text[-20:]


def test_where_a_batch_rounds_differently_each_clip_is_decoded_alone(whisper, decoded, monkeypatch):
    decode = whisper_together._decoded

    def rounding_differently(model, batch, **changed):
        if changed and len(batch) > 1:
            np.asarray(batch[-1].encoded)[0, :, :8] *= 1.001
        results = decode(model, batch, **changed)
        if changed and len(batch) > 1:
            np.asarray(batch[-1].encoded)[0, :, :8] /= 1.001
        return results

    monkeypatch.setattr(whisper_together, "_is_exact", {})
    monkeypatch.setattr(whisper_together, "_decoded", rounding_differently)
    transcribe_together(whisper, [noisy(0, 0), noisy(1, 0)])
    assert list(map(len, decoded)) == [1, 1]


def test_a_run_shares_the_decoder_pays_once_for_equal_audio_and_tries_a_broken_enhancer_once(
    whisper, monkeypatch
):
    sizes, call = [], Session.call_with_several

    def counted(*arguments):
        sizes.append(len(arguments[-1]))
        return call(*arguments)

    monkeypatch.setattr(Session, "call_with_several", counted)
    backends = ["passthrough", f"{FAULTS}:Raises", "wiener"]
    run_matrix(**OFFLINE, conditions="clean", speakers=1, clips=1, backends=backends, jobs=1)
    raw, passed, broken, enhanced = rows_of("out")
    assert sizes == [2] and calls_of("out")["faster-whisper:base.en"] == 2
    assert calls_of("out")[broken["backend"]] == calls_of("out")["wiener"] and broken["status"] == "failed"
    clip = next(each for each in demo_corpus().clips if raw["id"].endswith(each.id))
    assert raw["hypothesis"] == passed["hypothesis"] == transcribe(whisper, clip.load())
    assert enhanced["status"] == "ok"


def test_a_whisper_that_always_dies_is_given_up_for_shared_calls_too(whisper, monkeypatch):
    shared, use = [], pool.LocalWorker.use

    def dying(worker, loadable, seconds, function, *arguments):
        if loadable.spec.kind != "recognizer":
            return use(worker, loadable, seconds, function, *arguments)
        shared.append(function is transcribe_together)
        raise pool.ProcessLost("its process died")

    monkeypatch.setattr(pool.LocalWorker, "use", dying)
    run_matrix(**OFFLINE, conditions="clean", speakers=3, clips=2, backends="wiener", jobs=1)
    assert len(rows_of("out")) == 12 and "not tried" in rows_of("out")[-1]["reason"]
    assert shared == [True, False, False, True, False, False]  # The last is the built-in clip.


def test_the_trial_does_not_keep_a_dropped_model_in_memory():
    recognizer = engine("recognizer", "faster-whisper:base.en")
    transcribe_together(recognizer, [noisy(0, 0), noisy(1, 0)])
    gc.collect()
    remembered = len(whisper_together._is_exact)
    del recognizer
    gc.collect()
    assert len(whisper_together._is_exact) == remembered - 1
