"""Moonshine on real speech, with its maker's package as the oracle."""

import functools
import importlib.util
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from support import engine, lacking, pinned
from threadpoolctl import threadpool_limits

from nulltest import WordCounts, count_errors
from nulltest.base.errors import InputError
from nulltest.data.caller_turns import by_turns
from nulltest.data.corpora.finding import Reading, read_built_in
from nulltest.engines.availability import availability
from nulltest.engines.loading import build
from nulltest.engines.onnx import one_thread, open_session
from nulltest.engines.recognizers.moonshine import files
from nulltest.engines.recognizers.moonshine.graph import Graph
from nulltest.engines.registry import find_engine
from nulltest.engines.weights import find_weights

RATE = 16_000


@pytest.fixture(scope="module")
def moonshine():
    return engine("recognizer", "moonshine")


@pytest.fixture(scope="module")
def folder(moonshine):
    return files.checked_folder(files.REPOSITORY)


@pytest.fixture(scope="module")
def maker(folder):
    """The maker's own code, on the export's float32 graphs."""
    if not importlib.util.find_spec("moonshine_onnx"):
        lacking("useful-moonshine-onnx is not installed")
    import moonshine_onnx

    with pytest.MonkeyPatch.context() as patch:
        on_one_thread = functools.partial(onnxruntime.InferenceSession, sess_options=one_thread())
        patch.setattr(onnxruntime, "InferenceSession", on_one_thread)
        model = moonshine_onnx.MoonshineOnnxModel(models_dir=folder / "onnx", model_name="base")
    return model, lambda samples: moonshine_onnx.transcribe(samples, model)[0]


@pytest.fixture(scope="module")
def speech(standard):
    return [clip.load().samples for clip in standard.clips]


def errors(references, texts):
    return sum(map(count_errors, references, texts), WordCounts())


def test_it_writes_the_words_that_its_makers_package_does(moonshine, maker, speech):
    _, transcribe = maker
    differences = errors(map(transcribe, speech[:4]), map(moonshine.transcribe, speech[:4]))
    assert differences.ref_words > 60 and differences.errors <= 1


def test_rounding_leaves_the_encoders_frames_close_to_the_makers(moonshine, maker, speech):
    model, _ = maker
    (exact,) = model.encoder.run(None, {"input_values": speech[0][None]})
    error = moonshine._encoder.frames(speech[0]) - exact
    assert 10 * np.log10(np.sum(exact**2) / np.sum(error**2)) > 28


def test_an_8_bit_product_does_not_overflow_on_the_largest_values():
    graph = Graph()
    product = graph.product(graph.input("x"), np.ones((64, 16), np.float32))
    (sums,) = open_session(graph.serialized([product])).run(None, {"x": np.ones((3, 64), np.float32)})
    assert sums == pytest.approx(np.full((3, 16), 64), rel=0.01)


def test_a_caller_who_speaks_after_a_silence_is_heard(moonshine):
    """Left to itself, the model gives no text for these turns."""
    pinned("data/harper-valley/LICENSE")
    calls = read_built_in(Reading())
    turns = by_turns(replace(calls, clips=calls.clips[:1])).clips[:4]
    texts = [moonshine.transcribe(turn.load().at(RATE).samples) for turn in turns]
    assert all(texts) and errors([turn.reference for turn in turns], texts).wer < 0.2


def test_long_audio_is_transcribed_whole(moonshine, standard, speech):
    samples = np.concatenate(speech)
    assert len(samples) > 64 * RATE  # The most that the maker's package takes.
    reference = " ".join(clip.reference for clip in standard.clips)
    assert count_errors(reference, moonshine.transcribe(samples)).wer < 0.06


@pytest.mark.parametrize("length", [0, 1, 800, 1601, 2 * RATE])
def test_audio_without_speech_gives_no_text(moonshine, length):
    hiss = np.random.default_rng(0).normal(0, 0.05, length)
    tone = 0.1 * np.sin(2 * np.pi * 440 * np.arange(length) / RATE)
    for samples in (np.zeros(length), hiss / 500, hiss, tone):
        assert moonshine.transcribe(samples.astype(np.float32)) == ""


@pytest.mark.parametrize("length", [3200, 5000])
def test_a_scrap_of_speech_gives_a_few_english_words_at_most(moonshine, speech, length):
    texts = [moonshine.transcribe(samples[RATE : RATE + length]) for samples in speech]
    assert any(texts)
    assert [text for text in texts if len(text.split()) > 3 or not text.isascii()] == []


def test_a_decode_that_never_ends_is_stopped_at_ten_tokens_a_second(moonshine, speech, monkeypatch):
    again = moonshine._tokenizer.token_to_id("▁again")
    monkeypatch.setattr(moonshine._decoder, "_likeliest_two", lambda *_: (again, again))
    assert moonshine.transcribe(speech[0][: 2 * RATE]).split() == ["again"] * 24


def test_a_transcript_does_not_depend_on_the_clips_around_it(moonshine, speech):
    """In noise, where the least change would show."""
    samples = speech[0][: 3 * RATE] + np.random.default_rng(0).normal(0, 0.04, 3 * RATE).astype(np.float32)
    first = moonshine.transcribe(samples)
    moonshine.transcribe(10 * speech[1][: 3 * RATE])
    assert first and moonshine.transcribe(samples) == first


def test_a_copy_in_a_folder_must_be_the_pinned_export(folder):
    Path("copy/onnx").mkdir(parents=True)
    spec = find_engine("recognizer", "moonshine:./copy")
    for name in (files.ENCODER, files.DECODER):
        Path("copy", name).symlink_to(folder / name)
    with pytest.raises(InputError, match=r"tokenizer\.json: no such file"):
        find_weights(spec)
    shutil.copyfile(folder / files.TOKENIZER, "copy/tokenizer.json")
    assert find_weights(spec).digest == find_weights(find_engine("recognizer", "moonshine")).digest
    Path("copy/tokenizer.json").write_text("{}")
    with pytest.raises(InputError, match=r"tokenizer\.json: is corrupt"):
        find_weights(spec)


def test_its_graphs_are_rebuilt_once_and_a_changed_one_is_another_engine(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("NULLTEST_DOWNLOADS", str(tmp_path))
    monkeypatch.setattr(files, "checked_folder", lambda _: folder)
    spec = find_engine("recognizer", "moonshine")
    first = find_weights(spec)
    monkeypatch.setattr(files, "checked_folder", lambda _: pytest.fail("it read the export again"))
    assert find_weights(spec) == first and first.path.is_relative_to(tmp_path)
    (first.path / "step.onnx").write_bytes(b"")
    assert find_weights(spec).digest != first.digest


def test_its_graphs_do_not_depend_on_the_number_of_cores(folder, tmp_path, monkeypatch):
    def digest_with(threads):
        monkeypatch.setenv("NULLTEST_DOWNLOADS", str(tmp_path / str(threads)))
        with threadpool_limits(threads):
            return find_weights(find_engine("recognizer", f"moonshine:{folder}")).digest

    assert digest_with(1) == digest_with(2)


def test_another_model_or_language_is_refused(folder):
    with pytest.raises(InputError, match="runs only onnx-community/moonshine-base-ONNX, not 'tiny'"):
        find_weights(find_engine("recognizer", "moonshine:tiny"))
    with pytest.raises(InputError, match="knows only English"):
        build(replace(find_engine("recognizer", "moonshine"), language="de"), folder)


def test_listing_the_engines_downloads_nothing(monkeypatch):
    monkeypatch.setattr(files, "checked_folder", lambda _: pytest.fail("it looked for the weights"))
    assert availability(find_engine("recognizer", "moonshine")) == ("from the hub", None)
