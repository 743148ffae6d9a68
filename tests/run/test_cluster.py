"""A real scheduler and real workers, all on 127.0.0.1, each with a folder and a cache of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from fake_service import KEY
from support import DEMO, FAULTS, FIXTURES, OFFLINE, calls_of, files_of, lacking, rows_of

from nulltest import InputError, run_matrix, run_turns, run_vad
from nulltest.base.hashes import file_digest
from nulltest.base.progress import Progress
from nulltest.run.hardware import hardware
from nulltest.studies.config import MatrixConfig, read_settings
from nulltest.studies.flow import conduct
from nulltest.studies.matrix.study import MatrixStudy

# Dask's servers listen on every interface unless they are told otherwise.
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
# Most of these tests' time goes on starting processes, so each run has as few engines as it can.
CHEAP = OFFLINE | {"stt": f"{FAULTS}:Loudness", "vad": "rms", "speakers": 1, "clips": 3, "private": True}
ONE_CLIP = {"corpus": DEMO, "noise": DEMO / "noise", "speakers": 1, "clips": 1, "conditions": "clean"}
OTHER_HARDWARE = {"CT2_FORCE_CPU_ISA": "GENERIC"}

ENGINES = '''
import os, signal, time
from pathlib import Path
import numpy as np
from parts.scaling import scaled

class Trapped:
    """Notes each load. If the test has set a trap, the first process to walk into it stops, and says whose it is."""
    sample_rate, block_size, algorithmic_latency_ms = 16_000, 160, 0.0
    files = ["../model/gain.txt"]

    def __init__(self, notes):
        self.gain = float((Path(__file__).resolve().parent / self.files[0]).read_text())
        self.notes, self.calls = Path(notes), 0
        with open(self.notes / "loads", "a") as file:
            print(os.getppid(), __file__, file=file)

    def walk(self):
        if (self.notes / "trap").exists():
            try:
                (self.notes / "trap").rename(self.notes / f"caught-{os.getppid()}")
            except FileNotFoundError:
                return
            time.sleep(60)

class Gain(Trapped):
    id = "gain"

    def reset(self):
        pass

    def process(self, block):
        return scaled(block, self.gain)

class Hears(Trapped):
    id = "hears"

    def transcribe(self, samples):
        self.calls += 1
        if self.calls > 1:
            self.walk()
        return f"the level is {round(1000 * self.gain * float(samples.std()))}"

class Breaks(Trapped):
    id = "breaks"

    def transcribe(self, samples):
        loads = len((self.notes / "loads").read_text().splitlines())
        if loads == 2:  # The first was the user's machine.
            os.kill(os.getpid(), signal.SIGSEGV)
        if loads == 3:
            time.sleep(60)
        raise RuntimeError("out of cheese")

class Remembers(Trapped):
    """Its scores depend on every file that it has heard."""
    id, blocks = "remembers", 0

    def reset(self):
        self.blocks = 0

    def process(self, block):
        self.blocks += 1
        if self.blocks == 1000:  # In the second file.
            self.walk()
        return min(1.0, float(np.abs(block).max()) + self.blocks % 97 / 200)
'''


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers, self._processes = folder, {}, []
        (folder / "hidden").mkdir()
        (folder / "hidden/nulltest.py").write_text("raise ImportError('nulltest is not installed')")
        self.without_nulltest = {"PYTHONPATH": str(folder / "hidden")}
        options = ["--port", "0", "--scheduler-file", "address.json"]
        self.scheduler = self._start("scheduler", *options, **self.without_nulltest)[0]
        file = folder / "0/address.json"
        self.address = json.loads(
            until(lambda: file.exists() and file.read_text().endswith("}") and file.read_text())
        )["address"]

    def _start(self, *arguments, **variables):
        home = self.folder / str(len(self._processes))
        home.mkdir()
        inherited = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
        own = {f"NULLTEST_{name.upper()}": str(home / name) for name in ("cache", "downloads", "mirror")}
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
                cwd=home,
                env=inherited | own | {"DASK_TEMPORARY_DIRECTORY": str(home)} | variables,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process, home

    def have(self, count, nanny=False, threads=1, **variables):
        """Starts workers until there are so many."""
        options = ["--nthreads", str(threads), "--nanny" if nanny else "--no-nanny"]
        new = dict(
            self._start("worker", self.address, *options, **variables)
            for _ in range(count - len(self.workers))
        )
        self.workers |= new
        until(lambda: all("Registered to" in (home / "log").read_text() for home in new.values()))

    def kill(self, process, how=signal.SIGKILL):
        """With every process under it, as when a machine goes."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, how)
        process.wait()
        self.workers.pop(process, None)

    def keep(self, count):
        for process in list(self.workers)[count:]:
            self.kill(process)

    def family(self):
        alive = [psutil.Process(each.pid) for each in self._processes if each.poll() is None]
        return [member for each in alive for member in (each, *each.children(recursive=True))]

    def spring_trap(self, how=signal.SIGKILL):
        """Kills the worker whose engine walks into the trap."""
        caught = until(lambda: next(Path("notes").glob("caught-*"), None))
        group = os.getpgid(int(caught.name.partition("-")[2]))
        self.kill(next(process for process in self.workers if process.pid == group), how)

    @contextmanager
    def losing(self, how=signal.SIGKILL):
        before, trap = len(self.workers), threading.Thread(target=self.spring_trap, args=(how,), daemon=True)
        Path("notes/trap").touch()
        trap.start()
        yield
        assert not Path("notes/trap").exists()
        trap.join()
        assert len(self.workers) == before - 1

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                self.kill(process)


@pytest.fixture(scope="module")
def dask():
    try:
        import dask
        import distributed  # noqa: F401
    except ImportError:
        lacking("Dask is not installed")
    return dask


@pytest.fixture(scope="module")
def cluster(dask, tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


@pytest.fixture
def impatient(dask):
    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        yield


@pytest.fixture(autouse=True)
def _own_engines(_own_cache_and_folder):
    files = {
        "mine/engines.py": ENGINES,
        "mine/parts/scaling.py": "def scaled(block, gain):\n    return block * gain\n",
        "mine/unrelated.txt": "private",
        "model/gain.txt": "0.5",
        "notes/loads": "",
    }
    for name in ("Gain", "Hears", "Breaks", "Remembers"):
        files[f"{name.lower()}.yaml"] = (
            f"adapter: mine/engines.py:{name}\nsettings: {{notes: {Path('notes').absolute()}}}\n"
            + "carries_state: true\n" * (name == "Remembers")
        )
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def locally(study, **options):
    """From a cache of its own, so that nothing comes from the cluster."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NULLTEST_CACHE", str(Path("local-cache").absolute()))
        return study(**options, jobs=1, out="local")


def test_the_matrix_loses_a_worker_and_its_rows_equal_the_local_ones(cluster):
    cluster.have(1, nanny=True)
    cluster.have(2)
    homes = list(cluster.workers.values())
    listening = [
        found.laddr.ip
        for each in cluster.family()
        for found in each.net_connections()
        if found.status == "LISTEN"
    ]
    assert set(listening) == {"127.0.0.1"}
    options = CHEAP | {
        "stt": "hears.yaml",
        "backends": "gain.yaml",
        "clips": 2,
        "speakers": 2,
    }
    with cluster.losing():
        run_matrix(**options, cluster=cluster.address)
    loads = [line.split(" ", 1) for line in Path("notes/loads").read_text().splitlines()]
    remote = [(parent, Path(file)) for parent, file in loads if int(parent) != os.getpid()]
    # Two engines, once on each of two workers, and each from that worker's own copy.
    assert len(remote) == 4 and len(set(remote)) == 2
    assert {home for home in homes for _, file in remote if file.is_relative_to(home)} == set(homes)
    locally(run_matrix, **options)
    assert rows_of("out") == rows_of("local")
    assert [row["status"] for row in rows_of("out")] == ["ok"] * 8
    sent = {file.name for home in homes for file in home.glob("cache/cluster/files/*")}
    assert file_digest(Path("model/gain.txt")) in sent and file_digest(Path("mine/unrelated.txt")) not in sent
    (survivor,) = cluster.workers.values()
    assert not list(survivor.glob("cache/cluster/run-*"))


def test_a_detector_with_state_starts_its_files_again_when_its_worker_is_shut_down(cluster):
    cluster.have(2)
    options = {"corpus": DEMO, "noise": DEMO / "noise", "vad": "remembers.yaml", "speakers": 1, "clips": 3}
    options |= {"conditions": "clean", "windows": 10}
    locally(run_vad, **options)
    with cluster.losing(signal.SIGTERM):
        summary = run_vad(**options, cluster=cluster.address)
    assert files_of("out") == files_of("local") and not summary["failures"]
    assert len({row["auc"]["remembers/raw/10"] for row in files_of("out")}) == 3


def test_turns_with_a_built_in_model_that_the_workers_never_had(cluster):
    cluster.have(1)
    options = {"corpus": DEMO, "noise": DEMO / "noise", "compose": True, "speakers": 1, "clips": 2}
    options |= {"vad": ["silero:faster-whisper", f"{FIXTURES}/far_end_engines.py:Subtracts"]}
    options |= {"stt": "hears.yaml", "endpointers": "pipecat:vad"}
    options |= {"conditions": "clean", "backends": "raw"}
    run_turns(**options, cluster=cluster.address)
    locally(run_turns, **options)
    for name in ("turns.jsonl", "pipelines.jsonl"):
        assert Path("out", name).read_text() == Path("local", name).read_text() != ""
    weights = json.loads(Path("out/run.json").read_text())["detectors"][0]["weightsSha256"]
    assert any((home / "cache/cluster/files" / weights).exists() for home in cluster.workers.values())


def test_an_engine_that_crashes_or_hangs_is_blamed_and_hosted_keys_stay_here(cluster, service):
    cluster.have(1)
    Path("keyed.yaml").write_text(f"adapter: {FAULTS}:Sound\nsettings: {{api_key: {KEY}}}")
    options = CHEAP | {"stt": ["deepgram", "breaks.yaml"], "backends": "keyed.yaml", "timeout": 2}
    keyed = run_matrix(**options, cluster=cluster.address)["backends"][1]
    crash, hang, error = (row["reason"] for row in rows_of("out") if row["stt"] == "breaks")
    assert "Segmentation fault" in crash and "no answer in 2 s" in hang and "out of cheese" in error
    assert len(service.requests) == 3  # The workers have no key.
    assert keyed["status"] == "blocked" and "no key is sent" in keyed["reason"]
    assert all(process.poll() is None for process in cluster.workers)


def test_a_worker_that_could_give_other_results_is_refused(cluster):
    cluster.have(1)
    Path("mine/engines.py").write_text(
        ENGINES.replace("    files =", "    needs =").replace(".files[", ".needs[")
    )
    with pytest.raises(InputError, match=r"(?s)no worker .* loads here but not there.*gain.txt.*`files`"):
        run_vad(**ONE_CLIP, vad="remembers.yaml", cluster=cluster.address)
    package = Path("site-packages/only_here")
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    Path("mine/engines.py").write_text(
        f"{ENGINES}try:\n    import only_here\nexcept ImportError:\n    pass\n"
    )
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="only_here is missing there"):
        patch.syspath_prepend(package.parent.absolute())
        run_vad(**ONE_CLIP, vad="remembers.yaml", cluster=cluster.address)


def test_a_run_keeps_to_one_kind_of_hardware_and_keeps_its_work_when_all_is_lost(cluster, dask):
    cluster.have(1)
    cluster.keep(1)
    cluster.have(2, threads=2, **OTHER_HARDWARE)
    options = CHEAP | {"stt": "hears.yaml", "backend": "raw"}
    notes, progress = [], Progress()
    progress.note = notes.append
    conduct(
        MatrixStudy,
        read_settings(MatrixConfig, None, options | {"cluster": cluster.address, "jobs": 1}),
        progress,
    )
    assert sum("is left out: its hardware is" in note for note in notes) == 1
    assert {row["hardware"] for row in rows_of("out")} == {f"{hardware()}, CT2_FORCE_CPU_ISA=GENERIC"}
    cluster.keep(1)
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        cluster.losing(),
        pytest.raises(InputError, match="every worker of this run was lost"),
    ):
        run_matrix(**options, cluster=cluster.address)
    # One of the three clips was heard on this kind of hardware.
    run_matrix(**options, jobs=1)
    assert calls_of("out")["hears"] == 2


def test_a_worker_that_joins_late_finishes_the_run_and_one_without_nulltest_is_left_out(cluster):
    cluster.keep(0)
    cluster.have(1, **cluster.without_nulltest)
    cluster.have(2)
    Path("model/gain.txt").write_text("0.5" + " " * 9_000_000)  # It is sent in two parts.
    options = CHEAP | {"stt": "hears.yaml", "backend": "raw"}
    notes, progress = [], Progress()

    def note(text):
        notes.append(text)
        if "was lost" in text:
            until(lambda: len(cluster.workers) == 1)
            cluster.have(2)

    progress.note = note
    Path("notes/trap").touch()
    threading.Thread(target=cluster.spring_trap, daemon=True).start()
    conduct(MatrixStudy, read_settings(MatrixConfig, None, options | {"cluster": cluster.address}), progress)
    assert sum("was lost" in text for text in notes) == 1
    assert sum("left out: it cannot run nulltest" in text and "not installed" in text for text in notes) == 1
    locally(run_matrix, **options)
    assert rows_of("out") == rows_of("local")


def test_no_workers(cluster, impatient):
    cluster.keep(0)
    with pytest.raises(InputError, match="has no workers"):
        run_matrix(**CHEAP, cluster=cluster.address)


def test_no_scheduler(impatient):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler at tcp:"):
            run_matrix(**CHEAP, cluster=f"127.0.0.1:{held.getsockname()[1]}")


@pytest.mark.parametrize(
    "address", ["", "127.0.0.1", "tcp://:8786", "http://127.0.0.1:8787", "inproc://a/1/2", "127.0.0.1:99999"]
)
def test_a_bad_address(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)  # So that nothing could be dialled.
    with pytest.raises(InputError, match="is not a scheduler's address"):
        run_matrix(**CHEAP, cluster=address)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'nulltest\[cluster\]'"):
        run_matrix(**CHEAP, cluster="127.0.0.1:8786")
