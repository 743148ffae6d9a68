"""From the encoder's frames to tokens, greedily."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx

from nulltest.engines.onnx import open_session
from nulltest.engines.recognizers.moonshine.graph import (
    HEAD_WIDTH,
    HEADS,
    LAYERS,
    Floats,
    Graph,
    Tensors,
    named_tensors,
    of_layer,
)

_START, _END = 1, 2
# Scoring every token in full would take a third of a step. So all are scored roughly, in the embeddings' principal
# directions, and then the best of them exactly.
_DIRECTIONS, _SHORTLIST = 192, 128
_PARTS = ("k", "v")
_HEARD = [f"heard_{part}{layer}" for layer in range(LAYERS) for part in _PARTS]
_PAST = [f"past_{part}{layer}" for layer in range(LAYERS) for part in _PARTS]
_PROJECTIONS, _STEP, _EMBEDDINGS, _CHOICES = "projections.onnx", "step.onnx", "embeddings.npy", "choices.npy"


def rebuild_decoder(export: Path, allowed: Sequence[int], folder: Path) -> None:
    """It will write only the tokens that are `allowed`."""
    graph = onnx.load(export).graph
    tensors = named_tensors(graph, onnx.helper.get_node_attr_value(graph.node[0], "else_branch"))
    del graph  # It is as large as the tensors.
    embeddings, choices = tensors["embed_tokens.weight"], np.array([_END, *allowed])
    np.save(folder / _EMBEDDINGS, embeddings)
    np.save(folder / _CHOICES, choices)
    (folder / _PROJECTIONS).write_bytes(_projection_graph(tensors))
    (folder / _STEP).write_bytes(_step_graph(tensors, embeddings[choices]))


class Decoder:
    def __init__(self, folder: Path) -> None:
        self._embeddings = np.asarray(np.load(folder / _EMBEDDINGS, mmap_mode="r"))
        self._choices = np.load(folder / _CHOICES)
        self._projections = open_session(folder / _PROJECTIONS)
        self._step = open_session(folder / _STEP)

    def tokens(self, frames: Floats, most: int, may_end: Callable[[list[int]], bool]) -> list[int]:
        """Where the model would end the text but `may_end` says no, it takes its second choice."""
        inputs = dict(zip(_HEARD, self._projections.run(None, {"frames": frames}), strict=True))
        past = [np.zeros((1, HEADS, 0, HEAD_WIDTH), np.float32)] * len(_PAST)
        tokens: list[int] = []
        for position in range(most):
            embedding = self._embeddings[tokens[-1] if tokens else _START]
            inputs.update(zip(_PAST, past, strict=True))
            inputs.update(embedding=embedding[None, None], position=np.array([position], np.int64))
            state, rough_scores, *past = self._step.run(None, inputs)
            first, second = self._likeliest_two(state.ravel(), rough_scores.ravel())
            if first == _END and may_end(tokens):
                break
            tokens.append(second if first == _END else first)
        return tokens

    def _likeliest_two(self, state: Floats, rough_scores: Floats) -> tuple[int, int]:
        shortlist = self._choices[np.sort(np.argpartition(rough_scores, -_SHORTLIST)[-_SHORTLIST:])]
        ranked = shortlist[np.argsort(self._embeddings[shortlist] @ state)]
        return int(ranked[-1]), int(ranked[-2])


def _projection_graph(tensors: Tensors) -> bytes:
    """From the frames to each layer's keys and values, which hold for every step."""
    graph = Graph()
    matrices = [
        tensors[f"layers.{layer}.encoder_attn.{part}_proj"] for layer in range(LAYERS) for part in _PARTS
    ]
    x = graph.mixed_product(graph.input("frames"), np.hstack(matrices))
    x = graph.node("Reshape", x, graph.constant([-1, len(matrices), HEADS, HEAD_WIDTH]))
    x = graph.node("Transpose", x, perm=[1, 2, 0, 3])
    return graph.serialized(graph.several(len(matrices), "Split", x, axis=0))


def _step_graph(tensors: Tensors, choices: Floats) -> bytes:
    """From a token's embedding to the last state, a rough score for each choice, and the keys and values so far."""
    graph, caches = Graph(), []
    x, position = graph.input("embedding"), graph.input("position", onnx.TensorProto.INT64)
    for layer in range(LAYERS):
        own = of_layer(tensors, layer)
        change, *cache = _self_attention(graph, x, own, layer, position)
        caches += cache
        x = graph.node("Add", x, change)
        x = graph.node("Add", x, _cross_attention(graph, x, own, layer))
        x = graph.node("Add", x, _feed_forward(graph, x, own))
    state = graph.normed(x, tensors["norm.weight"])
    centred = choices - choices.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_DIRECTIONS:]
    rough_scores = graph.mixed_product(graph.float_product(state, directions), (centred @ directions).T)
    return graph.serialized([state, rough_scores, *caches])


def _self_attention(graph: Graph, x: str, tensors: Tensors, layer: int, position: str) -> list[str]:
    x = graph.normed(x, tensors["input_layernorm.weight"])
    x = graph.product(x, np.hstack([tensors[f"self_attn.{part}_proj"] for part in "qkv"]))
    query, key, value = graph.several(3, "Split", x, axis=-1)
    past = [graph.input(f"past_{part}{layer}") for part in _PARTS]
    x, *cache = graph.attention_with_past(
        graph.rotated(query, position), graph.rotated(key, position), value, past
    )
    return [graph.product(x, tensors["self_attn.dense"]), *cache]


def _cross_attention(graph: Graph, x: str, tensors: Tensors, layer: int) -> str:
    x = graph.normed(x, tensors["post_attention_layernorm.weight"])
    keys, values = (graph.input(f"heard_{part}{layer}") for part in _PARTS)
    x = graph.attention(graph.product(x, tensors["encoder_attn.q_proj"]), keys, values)
    return graph.product(x, tensors["encoder_attn.dense"])


def _feed_forward(graph: Graph, x: str, tensors: Tensors) -> str:
    x = graph.normed(x, tensors["final_layernorm.weight"])
    x = graph.product(x, tensors["mlp.up_proj"], tensors["mlp.up_proj.bias"])
    x, gate = graph.several(2, "Split", x, axis=-1)
    x = graph.node("Mul", x, graph.node("Mul", gate, graph.node("Sigmoid", gate)))
    return graph.product(x, tensors["mlp.down_proj"], tensors["mlp.down_proj.bias"])
