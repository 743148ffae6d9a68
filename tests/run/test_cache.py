import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support import FAULTS, OFFLINE, calls_of, cli, command, flags, rows_of

from nulltest import InputError, run_matrix

CHEAP = OFFLINE | {"stt": f"{FAULTS}:Loudness", "speakers": 1, "clips": 1}
ENGINE = """
from pathlib import Path
import numpy as np
import tuning

class Mine:
    id, sample_rate, block_size, algorithmic_latency_ms = "mine", 16000, 320, 0
    files = ["weights.txt"]

    def __init__(self, trim=1.0):
        self.gain = trim * tuning.GAIN * float(Path(__file__).with_name("weights.txt").read_text())

    def reset(self):
        pass

    def process(self, block):
        return block * np.float32(self.gain)
"""


def write_engine(folder, gain=1.0):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "mine.py").write_text(ENGINE)
    Path(folder, "tuning.py").write_text(f"GAIN = {gain}")
    Path(folder, "weights.txt").write_text("1.0")


def levels(*backends):
    run_matrix(**CHEAP, backends=list(backends))
    raw, *others = (int(row["hypothesis"].split()[-1]) for row in rows_of("out"))
    return [pytest.approx(level / raw, rel=0.1) for level in others]


def test_code_modules_weights_and_settings_are_all_in_the_key():
    write_engine("a")
    assert levels("a/mine.py:Mine") == [1]
    assert levels("a/mine.py:Mine") == [1] and calls_of("out") == {}
    # The same size and the same time stamp, as after a quick edit.
    before = Path("a/tuning.py").stat()
    Path("a/tuning.py").write_text("GAIN = 2.0")
    os.utime("a/tuning.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert levels("a/mine.py:Mine") == [2]
    Path("a/weights.txt").write_text("2.0")
    assert levels("a/mine.py:Mine") == [4]
    Path("a/mine.py").write_text(ENGINE.replace("trim=1.0", "trim=0.5"))
    assert levels("a/mine.py:Mine") == [2]
    Path("a/mine.yaml").write_text("adapter: mine.py:Mine\nsettings: {trim: 0.25}")
    assert levels("a/mine.yaml") == [1]


def test_two_engines_keep_their_own_modules_of_one_name():
    write_engine("a", 2.0)
    write_engine("b", 3.0)
    assert levels("a/mine.py:Mine", "b/mine.py:Mine") == [2, 3]


def test_a_module_in_the_current_folder_is_an_engine():
    write_engine(".", 2.0)
    assert levels("mine:Mine") == [2]


def test_a_copy_of_a_module_with_other_weights_is_not_taken_for_the_first(monkeypatch):
    write_engine("a")
    write_engine("b")
    Path("b/weights.txt").write_text("3.0")
    monkeypatch.chdir("a")
    assert levels("mine:Mine") == [1]
    monkeypatch.chdir("../b")
    assert levels("mine:Mine") == [3]


def test_changed_audio_under_the_same_name_is_computed_again():
    Path("calls").mkdir()
    Path("calls/a.txt").write_text("hello")
    for amplitude in (100, 200):
        soundfile.write("calls/a.wav", np.resize([amplitude / 1000, -amplitude / 1000], 8000), 16_000)
        run_matrix(**CHEAP | {"corpus": "calls"}, backends="raw")
        assert rows_of("out")[0]["hypothesis"] == f"the level is {amplitude}"


def test_runs_at_once_share_a_new_cache_and_one_folder():
    base = ["run", *flags(CHEAP | {"clips": 3}), "--backend", "wiener"]
    runs = [subprocess.Popen(command(*base, "--condition", name)) for name in ("clean", "telephony", "clean")]
    assert [run.wait(timeout=200) for run in runs] == [0, 0, 0]
    folders = [Path("out"), *Path("out/earlier").iterdir()]
    assert {rows_of(folder)[0]["condition"] for folder in folders} == {"clean", "telephony"}
    assert all(cli("report", folder).stdout == (folder / "report.md").read_text() for folder in folders)
    cli(*base, "--condition", "clean", "--condition", "telephony")
    assert calls_of("out") == {}


def test_a_damaged_cache_is_named():
    Path("cache").mkdir()
    Path("cache/cache-1.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match=r"cache-1\.sqlite: the cache cannot be used"):
        run_matrix(**CHEAP)
