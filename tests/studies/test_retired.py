"""Settings that are gone: the command line names the upgrade step, and stored files still open."""

from pathlib import Path

import pytest
from support import FAULTS, OFFLINE, cli, flags

from nulltest import InputError, run_matrix
from nulltest.engines.registry import find_engine
from nulltest.studies.config import MatrixConfig, TurnsConfig, read_settings


def read(text, model=MatrixConfig, **options):
    Path("study.yaml").write_text(text)
    return read_settings(model, Path("study.yaml"), options)


def test_asking_for_one_names_the_upgrade_step():
    done = cli("run", "--until-decided", "--budget-minutes", 60)
    assert done.returncode == 2 and "--until-decided: stopping early was removed" in done.stderr
    with pytest.raises(InputError, match=r"--budget-audio-minutes: .* Leave this out"):
        run_matrix(budget_audio_minutes=5)
    with pytest.raises(InputError, match=r"Give --stt moonshine .* or --stt faster-whisper:small\."):
        run_matrix(stt="Whisper-Short:small")


def test_a_stored_config_runs_whole_and_says_so():
    Path("study.yaml").write_text("Until Decided: true\nbudget_minutes: 0.0001\nbackends: raw\n")
    done = cli("run", "study.yaml", *flags(OFFLINE), "--stt", f"{FAULTS}:Loudness", "--dry-run")
    assert done.returncode == 0 and "loudness: 9" in done.stdout
    assert "study.yaml, line 1, key until_decided: stopping early was removed" in done.stderr
    assert not read("until_decided: false\nbudget_minutes:\n").upgrades


def test_a_budget_of_audio_is_never_overdrawn_unasked():
    stored = "until_decided: true\nbudget_audio_minutes: 60\n"
    assert read(stored).upgrades
    for text, options in ((stored + "corpus: calls", {}), (stored, {"speakers": 30})):
        with pytest.raises(
            InputError, match=r"line 2, key budget_audio_minutes: .* could go over this budget"
        ):
            read(text, **options)


def test_stored_files_get_the_same_whisper_with_its_full_window():
    turns = read("STT: [whisper-short:base, moonshine]", TurnsConfig)
    assert turns.values.stt == ["faster-whisper:base", "moonshine"] and len(turns.upgrades) == 1
    Path("quick.yaml").write_text("base: whisper-short:base.en\nsettings: {window-s: 10, beam_size: 2}")
    spec, whisper = (find_engine("recognizer", name) for name in ("quick.yaml", "faster-whisper:base.en"))
    assert (spec.adapter, spec.weights) == (whisper.adapter, whisper.weights)
    assert spec.settings == whisper.settings | {"beam_size": 2} and "the full window" in spec.caveat
