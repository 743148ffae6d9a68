"""A private page has every figure, and nothing of the calls."""

import json
import re
from pathlib import Path

from support import DEMO, OFFLINE, cli, flags

from nulltest.audio.writing import write_audio
from nulltest.data.synthetic import demo_corpus
from nulltest.report.page.privacy import without_private
from nulltest.report.render import read_summary, write_page

ENGINES = """
class Gossip:
    id, sample_rate = "gossip", 16_000

    def transcribe(self, samples):
        return "zzheard " * round(300 * float(samples.std()))

class Fussy:
    id, sample_rate, block_size, algorithmic_latency_ms = "fussy", 16_000, 320, 0.0

    def reset(self): pass
    def process(self, block):
        raise ValueError("zzreason in " + __file__)
"""


def secrets_in(page):
    """Whatever the test wants kept secret starts with zz."""
    return set(re.findall(r"zz(?:heard|said|tag|clip|caller|folder|reason|team|stray)|audio/ogg", page))


def test_a_private_page_names_and_quotes_nothing(tmp_path):
    Path("zzfolder").mkdir()
    table = ["audio,speaker,team,text"]
    for index, clip in enumerate(demo_corpus().clips[:3]):
        write_audio(Path(f"zzfolder/zzclip{index}.wav"), clip.load())
        table.append(f"zzclip{index}.wav,zzcaller{index},zzteam{index % 2},{'zzsaid [zztag]' * bool(index)}")
    Path("zzfolder/zzstray.csv").write_text("\n".join(table))
    Path("mine.py").write_text(ENGINES)
    options = flags(
        OFFLINE | {"corpus": "zzfolder", "noise": DEMO / "noise/fan.flac", "stt": "mine.py:Gossip", "jobs": 1}
    )
    options += ["--backend", "wiener", "--backend", "mine.py:Fussy", "--condition", "noise_snr5"]
    options += ["--group-by", "team", "--group-by", "speaker"]

    cli("run", *options)
    public = Path("out/report.html").read_text()
    names = "heard said tag clip caller folder reason team stray"
    assert secrets_in(public) == {"audio/ogg", *(f"zz{name}" for name in names.split())}
    afterwards = write_page(read_summary(Path("out")), Path("out"), private=True).read_text()
    cli("run", *options, "--private", "--out", "shared")
    assert not Path("shared/excerpts").exists()
    written = Path("shared/report.html").read_text()
    again = write_page(read_summary(Path("shared")), Path("shared")).read_text()

    for page in (afterwards, written, again):
        assert not secrets_in(page) and str(tmp_path) not in page and "fan.flac" not in page
        assert "References hold tags, which count as words, in 2 of 2 clips. Remove them." in page
        for figures in (r'<td class="figure[^"]*">[^<]*', r"<button data-cell.*"):
            assert re.findall(figures, page) and set(re.findall(figures, page)) <= set(
                re.findall(figures, public)
            )


def test_engines_named_by_paths_lose_them_and_stay_apart():
    names = [
        "gtcrn:/home/zz one/m.onnx",
        "gtcrn:/home/zz two/m.onnx",
        "gtcrn:C:\\zz\\m.onnx@0.5",
        "gtcrn@0.5",
    ]
    summary = {
        "corpus": {"license": "CC0"},
        "conditions": [],
        "backends": [{"id": name, "label": name.replace("@0.5", ", 50% wet")} for name in names],
        "verdicts": {name: index for index, name in enumerate(names)},
    }
    kept = without_private(summary, [])
    assert "zz" not in json.dumps(kept)
    assert [kept["verdicts"][backend["id"]] for backend in kept["backends"]] == [0, 1, 2, 3]
    assert len({backend["label"] for backend in kept["backends"]}) == 4
