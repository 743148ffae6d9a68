"""The matrix on two cores with an empty cache, against its targets. All parts take about ten minutes.

script     against plain_script.py, with the same transcripts
whisper    the share of the time that lies outside the engines
moonshine  the same with a quick recognizer
cores      against the same run on one core, and what the machine allows
"""

import argparse
import functools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil
from measuring import judged

from nulltest.engines.registry import ENGLISH_STT, find_engine
from nulltest.engines.weights import find_weights
from nulltest.run.hardware import hardware

CONDITIONS = ["noise_snr5", "telephony"]
BACKENDS = ["wiener", "gtcrn", "fastenhancer-t", "fastenhancer-s", "deepfilternet3:12db"]
SCRIPT = Path(__file__).resolve().with_name("plain_script.py")
CORES = 2
BUSY = 0.05  # Of a core. If other programs take more, a run is not worth quoting.


@dataclass(frozen=True)
class Run:
    seconds: float
    transcripts: dict[str, str]
    engine_seconds: float = 0.0


@dataclass(frozen=True)
class Command:
    """Python with these arguments, in a folder that holds the study as study.yaml."""

    study: dict[str, object]
    folder: str
    arguments: Sequence[object]
    cores: Sequence[int]

    def start(self) -> subprocess.Popen[bytes]:
        Path(self.folder, "study.yaml").write_text(json.dumps(self.study))
        # More BLAS threads change the last bits of Whisper's features, and with them a quarter of its transcripts.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "NULLTEST_CACHE": f"{self.folder}/cache"}
        return subprocess.Popen(
            [sys.executable, *map(str, self.arguments)],
            cwd=self.folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, self.cores),
        )


def first_cores(count: int) -> list[int]:
    return sorted(os.sched_getaffinity(0))[:count]


def timed(title: str, *commands: Command) -> float:
    """The seconds that these take, side by side. Nothing watches them."""
    others_before, begun = cpu_seconds_of_others(), time.perf_counter()
    processes = [command.start() for command in commands]
    statuses = [process.wait() for process in processes]
    seconds = time.perf_counter() - begun
    if any(statuses):
        sys.exit(f"{title} failed.")
    others = (cpu_seconds_of_others() - others_before) / seconds
    warning = f". Other programs took {others:.0%} of a core, so run it again" if others > BUSY else ""
    print(f"       {title}: {seconds:.1f} s{warning}", flush=True)
    return seconds


def cpu_seconds_of_others() -> float:
    everyone, ours = psutil.cpu_times(), resource.getrusage(resource.RUSAGE_CHILDREN)
    return everyone.user + everyone.nice + everyone.system - ours.ru_utime - ours.ru_stime


def study_of(speakers: int, recognizer: str) -> dict[str, object]:
    """Fetches the weights too, so that no run pays for a download or for the first read of a file."""
    find_weights(find_engine("recognizer", recognizer))
    for name in BACKENDS:
        find_weights(find_engine("backend", name))
    clips = {"speakers": speakers, "clips": 1}
    return {**clips, "conditions": CONDITIONS, "backends": BACKENDS, "stt": recognizer, "measures": False}


def plain(speakers: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        study = study_of(speakers, ENGLISH_STT)
        arguments = SCRIPT, "study.yaml", "plain.json"
        seconds = timed("The plain script", Command(study, folder, arguments, first_cores(CORES)))
        return Run(seconds, json.loads(Path(folder, "plain.json").read_text()))


def matrix_command(speakers: int, recognizer: str, folder: str, cores: Sequence[int]) -> Command:
    arguments = "-m", "nulltest", "run", "study.yaml", "--jobs", len(cores)
    return Command(study_of(speakers, recognizer), folder, arguments, cores)


@functools.cache
def matrix(speakers: int, recognizer: str, cores: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        title = f"The matrix with {recognizer} on {cores} of the cores"
        seconds = timed(title, matrix_command(speakers, recognizer, folder, first_cores(cores)))
        rows = map(json.loads, Path(folder, "out/utterances.jsonl").read_text().splitlines())
        engines = json.loads(Path(folder, "out/run.json").read_text())["engineSeconds"]
    print("       In each engine:", ", ".join(f"{name} {took:.1f} s" for name, took in engines.items()))
    transcripts = {f"{row['id']} {row['condition']} {row['backend']}": row["hypothesis"] for row in rows}
    return Run(seconds, transcripts, sum(engines.values()))


def compared(what: str, slower: Run, quicker: Run, least: float) -> bool:
    ratio = slower.seconds / quicker.seconds
    same = sum(quicker.transcripts.get(name) == text for name, text in slower.transcripts.items())
    total = max(len(slower.transcripts), len(quicker.transcripts))
    times = f"{slower.seconds:.0f} s, {quicker.seconds:.0f} s: {ratio:.2f} times ({least})"
    is_quick = judged(f"{what}: {times}", ratio >= least)
    return judged(f"the same transcripts: {same} of {total} (all)", same == total) and is_quick


def overhead(speakers: int, recognizer: str, most: float) -> bool:
    """All that both cores could have done is the whole, so loading an engine and an idle core are outside."""
    run = matrix(speakers, recognizer, CORES)
    outside = 1 - run.engine_seconds / (CORES * run.seconds)
    return judged(f"outside the engines with {recognizer}: {outside:.1%} (under {most:.0%})", outside < most)


def on_two_cores(speakers: int) -> bool:
    """Two runs that share nothing show what the second core is worth. That explains the result, and judges nothing."""
    one, two = matrix(speakers, ENGLISH_STT, 1), matrix(speakers, ENGLISH_STT, CORES)
    with tempfile.TemporaryDirectory() as folder:
        commands = [
            matrix_command(speakers, ENGLISH_STT, tempfile.mkdtemp(dir=folder), [core])
            for core in first_cores(CORES)
        ]
        seconds = timed("A whole run on each core", *commands)
    print(f"       So the machine allows about {CORES * one.seconds / seconds:.2f} times")
    return compared("one core, then two", one, two, 1.9)


PARTS = {
    "script": lambda n: compared("the script, then the matrix", plain(n), matrix(n, ENGLISH_STT, CORES), 1.6),
    "whisper": lambda n: overhead(n, ENGLISH_STT, 0.07),
    "moonshine": lambda n: overhead(n, "moonshine", 0.15),
    "cores": on_two_cores,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("parts", nargs="*", metavar="PART", help="with none, all of them")
parser.add_argument("--speakers", type=int, default=10, help="the targets are for 10")
given = parser.parse_args()
if unknown := set(given.parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()}. Choose from {', '.join(PARTS)}.")
if not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < CORES:
    parser.error("it needs two cores, and Linux to keep each run to its own.")
print(hardware())
met = [PARTS[part](given.speakers) for part in given.parts or PARTS]
sys.exit(not all(met))
