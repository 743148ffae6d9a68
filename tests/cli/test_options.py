import pytest
import typer

from nulltest.cli import app
from nulltest.studies.config import CallsConfig, MatrixConfig, VadConfig, flag
from nulltest.studies.tune.config import UNUSED, TuneConfig

KEYS = {
    "run": set(MatrixConfig.model_fields),
    "vad": set(VadConfig.model_fields),
    "turns": set(CallsConfig.model_fields),
    "tune": set(TuneConfig.model_fields) - set(UNUSED),
}


@pytest.mark.parametrize("study", KEYS)
def test_a_studys_options_are_its_configs_keys(study):
    config, *options = typer.main.get_command(app).commands[study].params
    assert config.name == "config"
    options = [option for option in options if not option.hidden]
    assert {option.name for option in options} == KEYS[study]
    for option in options:
        assert flag((option.name,)) in option.opts  # Messages name it so.
        assert option.help
        assert option.default is None  # Or it would win over the config file.
