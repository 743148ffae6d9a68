"""The GPU path, as far as a CPU can show it: the batching is real, and only NVIDIA's driver is stood in for."""

import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import ctranslate2
import numpy as np
import pytest
import safetensors
from plain_reports import read_summary, render
from support import FAULTS, OFFLINE, cli, flags, rows_of

from nulltest import InputError, run_matrix, run_turns
from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault
from nulltest.base.progress import Progress
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.hub import hub_folder
from nulltest.engines.loading import Declared
from nulltest.engines.registry import find_engine
from nulltest.engines.weights import find_weights
from nulltest.run.batching import Batcher
from nulltest.run.device import BATCHED, on_gpu
from nulltest.run.engine import Engine
from nulltest.run.prepare import prepare
from nulltest.run.session import Session
from nulltest.studies import recognizers

WHISPER = "faster-whisper:base.en"


@pytest.fixture
def gpu(monkeypatch):
    card = SimpleNamespace(name=b"Test GPU", types={"float32", "float16", "int8"})

    def name(buffer, size, device):
        buffer.value = card.name
        return 0

    driver = SimpleNamespace(cuInit=lambda _: 0, cuDeviceGet=lambda *_: 0, cuDeviceGetName=name)
    load = ctypes.CDLL
    monkeypatch.setattr(
        ctypes,
        "CDLL",
        lambda file, *rest, **more: driver if file == "libcuda.so.1" else load(file, *rest, **more),
    )
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda _: card.types)
    return card


def test_a_batch_gives_each_clip_the_transcript_that_it_gets_alone(whisper):
    from nulltest.engines.recognizers.whisper_batched import BatchedWhisper

    first, second, third = (clip.load().samples for clip in demo_corpus().clips[::3][:3])
    # Five windows: one clip has two, and one has no frame.
    long = np.concatenate([second[:48_000], np.zeros(27 * 16_000, np.float32), third[:48_000]])
    silence = np.zeros(16_000, np.float32)
    clips = [first[:50_000], long, silence, first[:100], third[:50_000]]
    weights = find_weights(find_engine("recognizer", WHISPER)).path
    batched = BatchedWhisper(weights, "cpu", batch_size=3)
    model, sizes = batched._model.model, []

    def generate(features, prompts, **options):
        sizes.append(len(prompts))
        return model.generate(features, prompts, **options)

    batched._model.model = SimpleNamespace(generate=generate, encode=model.encode, device="cpu")
    expected = [whisper.transcribe(clip) for clip in clips]
    assert batched.transcribe_all(clips) == expected
    assert sizes == [3, 2] and len(set(expected)) >= 4


def test_jobs_share_a_call_and_only_the_clip_at_fault_fails():
    batches, turn = [], threading.Lock()

    def run(clips):
        batches.append(lengths := [len(clip) for clip in clips])
        if 3 in lengths:
            raise EngineFault("three")
        return [f"{length} samples" for length in lengths]

    batcher = Batcher(run, 4, turn)
    with ThreadPoolExecutor(6) as jobs:
        with turn:
            asked = []
            for length in range(1, 7):
                asked.append(jobs.submit(batcher.transcribe, Audio(np.zeros(length, np.float32), 16_000)))
                while len(batcher._waiting) < length:
                    threading.Event().wait(0.01)
        texts = [str(each.exception() or each.result()) for each in asked]
    assert texts == ["1 samples", "2 samples", "three", "4 samples", "5 samples", "6 samples"]
    assert batches == [[1, 2, 3, 4], [1], [2], [3], [4], [5, 6]]


def test_a_whole_run_in_batches_names_the_gpu_in_its_report(gpu, whisper, monkeypatch):
    def on_cpu_after_all(specs, where):
        moved = on_gpu(specs, where)
        return [replace(spec, settings=spec.settings | {"device": "cpu"}) for spec in moved]

    monkeypatch.setattr(recognizers, "on_gpu", on_cpu_after_all)
    Path("quick.yaml").write_text(
        "base: faster-whisper:base.en\nsettings: {compute-type: int8, batch-size: 16}"
    )
    options = {"stt": "quick.yaml", "backends": "raw", "conditions": "clean", "speakers": 2, "clips": 1}
    run_matrix(**OFFLINE, **options, device="cuda", jobs=2)
    clips = demo_corpus().clips
    heard = {row["id"]: row["hypothesis"] for row in rows_of("out")}
    assert len(heard) == 2
    assert heard == {clip.id: whisper.transcribe(clip.load().samples) for clip in clips if clip.id in heard}
    report = render(read_summary(Path("out")), "md")
    assert "quick (cuda, Test GPU, int8)" in report and "may give other transcripts" in report


def test_by_default_no_clip_shares_a_batch(gpu):
    (spec,) = on_gpu([find_engine("recognizer", WHISPER)], "--device")
    assert Engine(spec, WHISPER).batch_size == 1 and "batch" not in spec.caveat


def test_the_device_the_gpu_and_the_compute_type_are_in_the_key(gpu, whisper, monkeypatch):
    monkeypatch.setattr(Session, "load", lambda *_: Declared(16_000, *[None] * 7, files=[]))
    specs = [find_engine("recognizer", name) for name in (WHISPER, f"{FAULTS}:Loudness")]
    usual, other = on_gpu(specs, "--device")
    assert other == specs[1] and usual.adapter == BATCHED and usual.settings["compute_type"] == "float16"
    gpu.types = {"float32"}
    older = on_gpu(specs, "--device")[0]
    gpu.name = b"Another GPU"
    variants = [specs[0], usual, older, on_gpu(specs, "--device")[0]]
    with Session(1, None, Progress()) as session:
        assert len({prepare(session, [spec])[0].key for spec in variants} - {""}) == 4
    with pytest.raises(InputError, match="compute_type: the Another GPU has no 'int8'"):
        on_gpu([replace(specs[0], settings={"compute_type": "int8"})], "--device")


def test_without_a_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = cli("run", *flags(OFFLINE), "--device", "cuda")
    assert done.returncode == 2 and "--device: CTranslate2 finds no NVIDIA GPU" in done.stderr


def test_with_nothing_to_put_on_it_or_with_a_cluster(gpu, monkeypatch):
    options = {"corpus": OFFLINE["corpus"], "noise": OFFLINE["noise"], "device": "cuda"}
    with pytest.raises(InputError, match="only faster-whisper can use a GPU"):
        run_turns(**options, compose=True, stt=f"{FAULTS}:Loudness")
    with pytest.raises(InputError, match="Leave out this or --cluster"):
        run_matrix(**options, cluster="not dialled")


def test_the_label_tells_the_precision_of_the_weights(gpu, whisper, monkeypatch):
    monkeypatch.setattr(Session, "load", lambda *_: Declared(16_000, *[None] * 7, files=[]))
    int8 = find_weights(find_engine("recognizer", WHISPER)).path
    specs = on_gpu(
        [find_engine("recognizer", name) for name in (WHISPER, f"faster-whisper:{int8}")], "--device"
    )
    with Session(1, None, Progress()) as session:
        by_name, rounded = prepare(session, specs)
    checkpoint = hub_folder("openai/whisper-base.en", ["model.safetensors"]) / "model.safetensors"
    with safetensors.safe_open(checkpoint, "np") as tensors:
        matrix = tensors.get_tensor("model.decoder.layers.0.fc1.weight").astype(np.float16)
    assert matrix.tobytes() in (by_name.weights.path / "model.bin").read_bytes()
    assert by_name.record().label.endswith("(cuda, Test GPU, float16)")
    assert rounded.record().label.endswith("(cuda, Test GPU, float16), with weights rounded to int8")
