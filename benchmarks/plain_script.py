"""The baseline: the loop that a competent user would write. One Whisper on all cores, with repeatable settings.

It shares the degraded audio and the enhancers with nulltest, so that both do the same job. It has no cache,
no detector, no statistics and no report.

    python plain_script.py STUDY.yaml TRANSCRIPTS.json
"""

import json
import sys
from pathlib import Path

from faster_whisper import WhisperModel
from loky import cpu_count

from nulltest.engines.driver import enhance
from nulltest.engines.loading import build
from nulltest.engines.registry import ENGLISH_STT, find_engine
from nulltest.engines.weights import find_weights
from nulltest.studies.config import MatrixConfig, read_settings
from nulltest.studies.material import open_corpus, open_sounds

settings = read_settings(MatrixConfig, Path(sys.argv[1]), {})
clips, sounds = open_corpus(settings).clips, open_sounds(settings)
whisper = WhisperModel(
    str(find_weights(find_engine("recognizer", ENGLISH_STT)).path),
    device="cpu",
    compute_type="int8",
    cpu_threads=cpu_count(),
)
enhancers = {"raw": None}
for spec in settings.backends([])[1:]:
    weights = find_weights(spec)
    enhancers[spec.name] = build(spec, weights and weights.path)

transcripts = {}
for condition in settings.conditions([]):
    for clip in clips:
        given = condition.apply(clip, sounds, settings.values.seed).audio
        for name, enhancer in enhancers.items():
            audio = given
            if enhancer:
                audio = enhance(
                    enhancer, given, round(enhancer.algorithmic_latency_ms * enhancer.sample_rate / 1000)
                )
            segments, _ = whisper.transcribe(
                audio.at(16_000).samples, language="en", beam_size=1, temperature=0, without_timestamps=True
            )
            transcripts[f"{clip.id} {condition.name} {name}"] = " ".join(
                each.text.strip() for each in segments
            )
Path(sys.argv[2]).write_text(json.dumps(transcripts))
