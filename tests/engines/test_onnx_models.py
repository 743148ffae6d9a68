"""The YAML way in, on small graphs whose right output is known."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.parser import parse_model
from support import engine, pinned

from nulltest import InputError
from nulltest.audio.samples import Audio
from nulltest.engines.driver import enhance, feed
from nulltest.engines.parameters import count_parameters

NOISE = Audio(np.random.default_rng(0).normal(0, 0.1, 4000), 16_000)


def graph(signature, body, **metadata):
    model = parse_model(f'<ir_version: 8, opset_import: ["": 17]> net {signature} {{ {body} }}')
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, "net.onnx")


def from_yaml(settings, weights="net.onnx"):
    lines = settings.replace("; ", "\n  ")
    Path("net.yaml").write_text(f"adapter: onnx\nweights: {weights}\nsettings:\n  {lines}")
    return engine("backend", "net.yaml")


@pytest.mark.parametrize(
    ("shape", "window", "hop"),
    [
        ("1,257,1,2", "sqrt_hann", 256),
        ("1,2,1,257", "Hann", 128),
        ("batch,1,257", "hamming", 100),
        ("1,1,257,2", "vorbis", 256),
    ],
)
def test_an_unchanged_spectrum_gives_the_input_back(shape, window, hop):
    graph(f"(float[{shape}] x) => (float[{shape}] y)", "y = Identity(x)")
    enhancer = from_yaml(f"sample_rate: 16000; hop: {hop}; window: {window}")
    assert enhance(enhancer, NOISE, 512 - hop).samples == pytest.approx(NOISE.samples, abs=1e-5)
    assert enhancer.algorithmic_latency_ms == (512 - hop) / 16


def test_a_mask_multiplies_the_spectrum():
    graph("(float[1,129] x) => (float[1,129] y)", "zero = Sub(x, x) y = Sigmoid(zero)")
    enhancer = from_yaml("sample_rate: 16000; hop: 128; window: sqrt-hann; returns: mask")
    assert enhance(enhancer, NOISE, 128).samples == pytest.approx(NOISE.samples / 2, abs=1e-5)


def test_states_by_name_in_any_order_with_free_shapes_and_whole_numbers():
    graph(
        "(int64[1] n, float[1,t] held, float[1,t] wave) => (float[1,t] keep, int64[1] m, float[1,t] out)",
        "out = Identity(held) keep = Identity(wave) m = Identity(n)",
    )
    enhancer = from_yaml(
        "sample_rate: 8000; states: {held: keep, n: m}; shapes: {wave: [1, 80], held: [1, 80]}"
    )
    assert np.array_equal(feed(enhancer, NOISE.samples)[80:], NOISE.samples[:-80])
    enhancer.reset()
    assert not enhancer.process(NOISE.samples[:80]).any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("hop: 256; window: hann", "net.yaml, key settings.sample_rate: is required"),
        ("sample_rate: 16000; hop: 256", "settings.window: is needed, as the graph takes"),
        ("sample_rate: 16000; window: hann", "settings.hop: give the samples"),
        ("sample_rate: 16000; hop: 256; window: han", "line 6, key settings.window: .* Did you mean 'hann'"),
        (
            "sample_rate: 16000; hop: 160; window: hann; fft_size: 320",
            "gives 161 bins, but the graph takes 257",
        ),
        (
            "sample_rate: 16000; states: [conv_cach]",
            "line 5, key settings.states: .* Did you mean 'conv_cache'",
        ),
        ("sample_rate: 16000; states: {conv_cache: conv_cache_out}", "must pair every input but the signal"),
        (
            "sample_rate: 16000; states: {conv_cache: tra_cache_out, tra_cache: conv_cache_out, "
            "inter_cache: inter_cache_out}",
            "'tra_cache_out' of shape .* cannot feed 'conv_cache'",
        ),
        ("sample_rate: 16000; shapes: {mix: [1, 100]}", "the graph refuses its inputs"),
    ],
)
def test_a_mistake_names_its_key_and_the_remedy(settings, message):
    with pytest.raises(InputError, match=message):
        from_yaml(settings, pinned("models/gtcrn/gtcrn_simple.onnx"))


def test_fresh_samples_are_not_fed_to_a_graph_that_wants_the_latest():
    with pytest.raises(InputError, match="is 512, but the graph returns 256"):
        from_yaml("sample_rate: 16000; hop: 512", pinned("models/fastenhancer/fastenhancer_b.onnx"))


def test_a_file_that_is_no_model():
    Path("net.onnx").write_text("a pointer to a large file")
    with pytest.raises(InputError, match=r"net\.onnx: is not an ONNX model"):
        from_yaml("sample_rate: 16000")
    assert count_parameters([Path("net.onnx")]) is None


@pytest.mark.parametrize(
    ("files", "published"), [(["gtcrn/gtcrn_simple"], 48_200), (["dtln/model_1", "dtln/model_2"], 987_000)]
)
def test_parameter_counts_are_the_published_ones(files, published):
    assert count_parameters(pinned(f"models/{file}.onnx") for file in files) == pytest.approx(
        published, rel=0.005
    )


def test_dpdfnet_matches_its_makers_streaming_code_on_a_stand_in_graph():
    from dpdfnet import StreamEnhancer

    graph(
        "(float[1,1,161,2] spec, float[4] state) => (float[1,1,161,2] out, float[4] next)",
        "gain = ReduceMean<keepdims=0>(state) scaled = Mul(spec, gain) out = Tanh(scaled) next = Cos(state)",
        state_size="4",
        erb_norm_state_size="2",
        spec_norm_state_size="1",
        erb_norm_init="0.5,1.5",
        spec_norm_init="-1",
    )
    # Theirs waits for a whole frame, where ours starts from silence.
    theirs = StreamEnhancer(onnx_path="net.onnx").process(np.pad(NOISE.samples, (160, 0)))
    ours = engine("backend", "dpdfnet:net.onnx")
    assert (ours.sample_rate, ours.block_size) == (16_000, 160)
    assert feed(ours, NOISE.samples) == pytest.approx(theirs, abs=1e-6)
