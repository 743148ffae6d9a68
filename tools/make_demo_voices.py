"""Makes the five voices that `nulltest demo` adds to the demo corpus, so that it has eight speakers, and its rooms.

    apt-get install flite festival festvox-kdlpc16k
    python tools/make_demo_voices.py

Each voice was built from the recordings of a different person. Their makers, Carnegie Mellon University and the
University of Edinburgh, allow any use.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile

FOLDER = Path(__file__).parents[1] / "src/nulltest/data/demo/more"
RATE = 16_000
LEAD_S = 0.2
ROOMS = {"small": 0.2, "medium": 0.35, "large": 0.5}  # Reverberation times, in seconds.
DIRECT_OVER_TAIL_DB = 5
FESTIVAL_VOICES = {"ked"}
SENTENCES = {
    "awb": [
        "I ordered a blue jacket last week, but the one that came is brown and far too small.",
        "Is there a later train on Sunday, or should we stay another night in town?",
    ],
    "kal16": [
        "The lights in the kitchen keep going out whenever we turn on the oven.",
        "I have lost the key to my mailbox, and I would like to know what a new one costs.",
    ],
    "ked": [
        "My daughter has a fever this morning, so she will not be coming to school today.",
        "Can you tell me whether the shop by the river is still open in the evening?",
    ],
    "rms": [
        "We are moving house next month, and I need to change the address on my account.",
        "The car makes a strange noise when I slow down, and it pulls a little to the left.",
    ],
    "slt": [
        "I would like to return these shoes, because the heel came off after only two days.",
        "Nobody came to read the meter, although I stayed at home the whole afternoon.",
    ],
}
_FESTIVAL = """(begin (voice_{voice}_diphone)
(set! said (utt.synth (Utterance Text "{text}")))
(utt.save.wave said "{path}" 'riff)
(mapcar (lambda (phone) (format t "%s:%f " (item.name phone) (item.feat phone "end")))
        (utt.relation.items said 'Segment)))"""


def speak(voice: str, text: str) -> tuple[np.ndarray, list[list[float]]]:
    """The audio, and its stretches of speech in seconds from the voice's own phoneme durations."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/said.wav"
        if voice in FESTIVAL_VOICES:
            command = ["festival", "--batch", _FESTIVAL.format(voice=voice, text=text, path=path)]
        else:
            command = ["flite", "-voice", voice, "-psdur", "-t", text, "-o", path]
        phones = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        samples, rate = soundfile.read(path)
    assert rate == RATE
    speech: list[list[float]] = []
    start = 0.0
    for name, end in (phone.split(":") for phone in phones):
        if name != "pau" and speech and speech[-1][1] == start:
            speech[-1][1] = float(end)
        elif name != "pau":
            speech.append([start, float(end)])
        start = float(end)
    return 0.5 * samples / np.abs(samples).max(), speech


def room(decay_s: float) -> np.ndarray:
    """A loudspeaker's way to its microphone: the direct sound, then noise that falls by 60 dB in `decay_s`."""
    time = np.arange(round(decay_s * RATE)) / RATE
    tail = np.random.default_rng(len(time)).standard_normal(len(time)) * 1000 ** (-time / decay_s)
    tail *= 10 ** (-DIRECT_OVER_TAIL_DB / 20) / np.linalg.norm(tail)
    return 0.9 * np.concatenate([[1.0], tail])


def main() -> None:
    (FOLDER / "rooms").mkdir(parents=True, exist_ok=True)
    for name, decay_s in ROOMS.items():
        soundfile.write(FOLDER / "rooms" / f"{name}.flac", room(decay_s), RATE, "PCM_16")
    clips = []
    for speaker, texts in SENTENCES.items():
        for number, text in enumerate(texts, 1):
            samples, speech = speak(speaker, text)
            name = f"{speaker}-{number}"
            padded = np.pad(samples, int(LEAD_S * RATE))
            soundfile.write(
                FOLDER / f"{name}.opus", padded, RATE, "OPUS", format="OGG", compression_level=0.87
            )
            speech = [[round(time + LEAD_S, 3) for time in span] for span in speech]
            clips.append({"id": name, "speaker": speaker, "text": text, "speech": speech})
    (FOLDER / "clips.jsonl").write_text("".join(json.dumps(clip) + "\n" for clip in clips))


if __name__ == "__main__":
    main()
