"""How often the diagnosis names each cause, on real calls with one cause planted.

    python benchmarks/causes.py [--setting]

The thresholds were set on half of Harper Valley's callers, which --setting uses. The default is the other half.
"""

import sys
from collections import Counter

from nulltest.conditions.condition import Condition, find_condition, parse_condition
from nulltest.data.corpora.finding import Reading, read_built_in
from nulltest.data.corpus import Clip, first_speakers
from nulltest.data.sounds import choose_sounds
from nulltest.engines.detecting import detect
from nulltest.engines.loading import build
from nulltest.engines.registry import find_engine
from nulltest.engines.weights import find_weights
from nulltest.run.inputs import inputs_of
from nulltest.scoring.parties import line_of
from nulltest.studies.config import SEED

OWN = {
    "room_talker_snr25": {"room_talker": {"snr_db": 25}},
    "echo_ser25": {"echo": {"ser_db": 25, "delay_ms": 200}},
    "music_snr20": {"music": {"snr_db": 20}},
}
PLANTED = {
    "none": ["clean", "telephony_loss3"],
    "voices": [
        *("room_talker_snr6", "room_talker_snr12", "room_talker_snr18", "room_talker_snr25"),
        *("narrowband_competing", "television_snr12", "babble_snr10", "passing_voices_snr10"),
    ],
    "echo": ["echo_barge_in", "echo_late", "echo_ser25"],
    "noise": ["noise_snr10", "noise_snr20", "music_snr10", "music_snr20"],
    "quiet": ["low_level", "caller_drops_12db"],
}
COLUMNS = (*PLANTED, "swapped", "found if swapped")


def half_of_the_calls(is_setting: bool) -> list[Clip]:
    clips = read_built_in(Reading()).clips
    setting = first_speakers([str(clip.speaker) for clip in clips], 8, seed=1)
    return [clip for clip in clips if (clip.speaker in setting) == is_setting]


def condition_named(name: str) -> Condition:
    return parse_condition({"steps": [OWN[name]]}, str, name) if name in OWN else find_condition(name)


def main() -> None:
    clips, sounds = half_of_the_calls("--setting" in sys.argv), choose_sounds(None, None, None)
    spec = find_engine("detector", "silero")
    weights = find_weights(spec)
    silero = build(spec, weights and weights.path)
    agents = {clip.id: detect(silero, far_end) for clip in clips if (far_end := clip.far_end())}
    print(f"Calls in which each was named, of {len(clips)}.\n")
    print("| Planted | Condition | " + " | ".join(COLUMNS) + " |\n|---|---|" + "--:|" * len(COLUMNS))
    for cause, names in PLANTED.items():
        for name in names:
            found: Counter[str] = Counter()
            for item in inputs_of(clips, [condition_named(name)], sounds, SEED):
                signal = item.condition.apply(item.clip, sounds, SEED)
                assert signal.far_end
                scores = detect(silero, signal.audio)
                line, fault = line_of(signal.audible(), signal.far_end, scores, silero.block_size)
                found.update(["swapped"] if fault == "swapped" else line.causes or ["none"])
                _, fault = line_of(signal.far_end, signal.audio, agents[item.clip.id], silero.block_size)
                found["found if swapped"] += fault == "swapped"
            print(
                f"| {cause} | {name} | " + " | ".join(str(found[each]) for each in COLUMNS) + " |", flush=True
            )


if __name__ == "__main__":
    main()
