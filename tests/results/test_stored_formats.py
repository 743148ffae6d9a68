"""What a release stored must open, whole, in every later one. These fixtures are never made again."""

import base64
import json
import shutil
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from plain_reports import read_summary, render, write_page
from support import FIXTURES

from nulltest.audio.samples import Audio
from nulltest.base.hashes import digest
from nulltest.results.matrix.excerpt_archive import read_excerpts
from nulltest.run.cache import Cache, Key
from nulltest.run.prepare import prepare
from nulltest.studies.config import MatrixConfig, TurnsConfig, VadConfig, read_settings

STORED = FIXTURES / "format-1"


def assert_holds(now, stored):
    """New keys may appear, but none may go or change."""
    if isinstance(stored, dict):
        for key in stored:
            assert_holds(now[key], stored[key])
    elif isinstance(stored, list):
        for pair in zip(now, stored, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(stored, abs=1e-9)


@pytest.mark.parametrize(
    ("study", "name"),
    [
        ("matrix", "benchmark.json"),
        ("vad", "vad.json"),
        ("turns", "turns.json"),
        ("merged", "benchmark.json"),
        ("sequential", "benchmark.json"),
        ("masked-baseline", "benchmark.json"),
    ],
)
def test_a_run_folder_gives_the_figures_that_it_gave(study, name):
    summary = read_summary(STORED / study)
    assert_holds(json.loads(render(summary, "json")), json.loads((STORED / study / name).read_text()))
    assert "Wiener" in render(summary, "md") and "wiener" in render(summary, "csv")


def test_configs_with_every_key():
    matrix = read_settings(MatrixConfig, STORED / "matrix.yaml", {})
    assert [spec.id for spec in matrix.backends([])] == ["raw", "gtcrn", "gentle"]
    assert [len(condition.steps) for condition in matrix.conditions([])] == [0, 9]
    vad = read_settings(VadConfig, STORED / "vad.yaml", {}).values
    assert (vad.windows, vad.librivad, vad.experiment, vad.margin) == ([20, 40], "medium", "paper", 0.02)
    calls = read_settings(MatrixConfig, STORED / "calls.yaml", {})
    assert (calls.values.agent_channel, calls.values.group_by) == (1, ["carrier", "site"])
    assert len(calls.conditions([])[0].steps) == 6


def test_a_sequential_config_and_excerpts():
    settings = read_settings(MatrixConfig, STORED / "sequential.yaml", {})
    assert [spec.wet for spec in settings.backends([])] == [1, 0.5, 0.25]
    assert [spec.id for spec in settings.engines("stt", "recognizer", [])] == ["faster-whisper:base.en"]
    whisper, stopping = settings.upgrades
    assert "line 2, key stt" in whisper and "line 3, key until_decided" in stopping
    copy = Path(shutil.copytree(STORED / "sequential", "copy"))
    page, (_, sounds) = write_page(read_summary(copy), copy).read_text(), read_excerpts(copy)
    assert sounds and all(base64.b64encode(sound).decode() in page for sound in sounds.values())


def test_a_turn_config_an_endpointer_and_an_onnx_engine_with_every_key():
    turns = read_settings(TurnsConfig, STORED / "turns.yaml", {})
    ((endpointer, model),) = turns.endpointers()
    assert (turns.values.wer_turns, endpointer.leave, endpointer.prefix_ms, model.id) == (
        2,
        0.3,
        300,
        "smart-turn",
    )
    assert turns.backends([])[1].settings["states"] == {"h_in": "h_out"}


def test_a_reply_that_was_paid_for_keeps_its_key():
    """Nothing is sent: the recognizer is only built."""
    (spec,) = read_settings(MatrixConfig, STORED / "calls.yaml", {}).engines("stt", "recognizer", [])
    with ExitStack() as on_exit:
        (engine,) = prepare(SimpleNamespace(on_exit=on_exit), [replace(spec, language="de")])
    assert (
        digest(engine.key, Audio(np.arange(4) / 4, 8000).digest())
        == "8914e467827e9f87cc06975f56055e5e211ce7f53e5d6f77d50b23154a922bdd"
    )


def test_a_cache():
    cache = Cache(Path(shutil.copytree(STORED / "cache", "copy")))
    with closing(cache), closing(sqlite3.connect("copy/cache-1.sqlite")) as plain:
        rows = plain.execute("SELECT key, value FROM results").fetchall()
        assert {type(value) for _, value in rows} == {bytes, str}
        for key, value in rows:
            form, content = (bytes, value) if isinstance(value, bytes) else (Any, json.loads(value))
            assert cache.get(Key(key, form)) == content
