"""Every setting of every kind of work is in its cache key."""

import inspect
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest
from support import DEMO, engine

from nulltest.audio.processed_file import ProcessedFile
from nulltest.conditions.condition import find_condition
from nulltest.data.sounds import choose_sounds
from nulltest.data.sources import Source
from nulltest.data.synthetic import demo_corpus
from nulltest.engines.endpointers.settings import Endpointer, find_endpointer
from nulltest.engines.imports import Code
from nulltest.engines.loading import Declared
from nulltest.engines.registry import find_engine
from nulltest.engines.weights import Weights
from nulltest.results.records import InputFacts
from nulltest.run import keys
from nulltest.run.engine import Engine
from nulltest.run.inputs import Input

ONE, TWO = (DEMO / f"speech/cori-{number}.flac" for number in (1, 2))
CLIP, OTHER_CLIP = demo_corpus().clips[:2]
FACTS = InputFacts("audio", 1.0, 16_000, 0.0, [], "far end")
ITEM = Input(CLIP, find_condition("noise_snr5"), choose_sounds(DEMO / "noise", None, None), 1, FACTS)
DECLARED = Declared(16_000, 160, 0.0, 0, None, None, None, None, [], takes_far_end=True)
SPEC = replace(find_engine("backend", "wiener"), weights="some")
ENGINE = Engine(SPEC, "id", key="key", declared=DECLARED)
WITHOUT_FAR_END = replace(ENGINE, declared=replace(DECLARED, takes_far_end=False))
ENDPOINTER = find_endpointer("pipecat:vad")[0]


def with_spec(**changes):
    return replace(ENGINE, spec=replace(SPEC, **changes))


def with_facts(**changes):
    return replace(ITEM, known_facts=msgspec.structs.replace(FACTS, **changes))


def with_clips(*changes):
    return [replace(CLIP, **change) for change in changes]


def endpointers(**values):
    return [ENDPOINTER, *(ENDPOINTER.model_copy(update={key: value}) for key, value in values.items())]


# The first of each list is the usual value. Every other must give a key of its own.
TEXT, NUMBER, PART = ["a", "b"], [1, 2], [slice(0, 9), slice(1, 9), slice(0, 8)]
LISTENER = [ENGINE, replace(ENGINE, key="other")]
BLOCKS = [
    replace(ENGINE, declared=replace(DECLARED, **change))
    for change in ({"block_size": 1}, {"sample_rate": 1})
]
BACKEND = [
    *LISTENER,
    replace(ENGINE, delay_samples=1),
    with_spec(wet=0.5),
    with_spec(wet=0.1),
    with_spec(processed=DEMO),
]
INPUT = [ITEM, with_facts(input_sha256="other")]
STREAMED = [*INPUT, with_facts(far_end_sha256="other")]
AUDIO_OF_CLIP = with_clips(
    {"source": OTHER_CLIP.source}, {"channel": 1}, {"level_dbfs": -3}, {"span": (0, 1)}
)
SPEECH = endpointers(
    rules="livekit",
    threshold=0.1,
    leave_threshold=0.1,
    smoothing=0.9,
    min_volume=0.1,
    start_ms=1,
    silence_ms=1,
)
TURNS = (
    SPEECH
    + endpointers(turn_silence_ms=1, barge_in_ms=1, prefix_ms=1, max_turn_silence_ms=1, resets_silero=False)[
        1:
    ]
)
CASES = {
    keys.handle: [
        [
            ENGINE,
            with_spec(kind="detector"),
            with_spec(adapter="other:Class"),
            with_spec(settings={"other": 1}),
            with_spec(language="de"),
            with_spec(files=(ONE,)),
            with_spec(files=(TWO,)),
            with_spec(secrets={"key": "VARIABLE"}),
            replace(ENGINE, weights=Weights(ONE, "sha256", "digest")),
            replace(ENGINE, code=Code(modules={"mine": "1"})),
            replace(ENGINE, code=Code(packages={"numpy": "1"})),
        ],
        TEXT,
    ],
    keys.engine: [TEXT, [[], [ONE], [TWO]]],
    keys.live_recognizer: [TEXT],
    keys.detector_with_far_end: [TEXT],
    keys.own_service: [
        [
            ENGINE,
            with_spec(adapter="other:Class"),
            with_spec(settings={"other": 1}),
            with_spec(language="de"),
            with_spec(files=(ONE,)),
            replace(ENGINE, weights=Weights(ONE, "sha256", "digest")),
            replace(ENGINE, code=Code(modules={"mine": "1"})),
            replace(ENGINE, declared=replace(DECLARED, sends_to="elsewhere")),
            replace(ENGINE, declared=replace(DECLARED, sample_rate=8000)),
        ]
    ],
    keys.processed_files: [[[(keys.probe(key), lag)] for key, lag in (("a", 0), ("b", 0), ("a", 1))]],
    keys.loaded: [TEXT, TEXT],
    keys.probe: [TEXT],
    keys.facts: [
        [
            ITEM,
            replace(ITEM, seed=2),
            replace(ITEM, condition=find_condition("noise_snr0")),
            replace(ITEM, sounds=choose_sounds(DEMO / "voices", None, None)),
            *(replace(ITEM, clip=clip) for clip in AUDIO_OF_CLIP),
            *(
                replace(ITEM, clip=clip)
                for clip in with_clips({"id": "x"}, {"speaker": "x"}, {"agent_channel": 1})
            ),
        ]
    ],
    keys.clean_speech: [[CLIP, *AUDIO_OF_CLIP, *with_clips({"clean": Source("clean", TWO)})]],
    keys.lag: [[ProcessedFile(ONE, None), ProcessedFile(TWO, None), ProcessedFile(ONE, 1)], INPUT],
    keys.output: [BACKEND, STREAMED],
    keys.part: [TEXT, PART],
    keys.transcript: [TEXT, TEXT],
    keys.memo: [[keys.transcript(name, "audio") for name in TEXT], TEXT],
    keys.heard_by: [[ENGINE, WITHOUT_FAR_END], STREAMED[::2], TEXT],
    keys.scores: [LISTENER, TEXT],
    keys.track: [BACKEND, LISTENER, [INPUT, INPUT[::-1], STREAMED], [INPUT, INPUT[::-1]]],
    keys.measures: [[None, *TEXT], INPUT, TEXT, TEXT],
    keys.excerpt: [TEXT, [None, "a"], NUMBER, NUMBER],
    keys.volumes: [[ENGINE, *BLOCKS], TEXT],
    keys.speech_settings: [SPEECH],
    keys.scores_with_resets: [LISTENER, TEXT, SPEECH],
    keys.sounds_finished: [[ENGINE, *BLOCKS], TEXT, LISTENER, PART],
    keys.pace: [TEXT, TEXT],
    keys.pace_of_measures: [TEXT],
    keys.turn_model_calls: [BACKEND, STREAMED, LISTENER, TURNS, [None, *LISTENER]],
    keys.recognizer_calls: [BACKEND, STREAMED, LISTENER, TURNS, LISTENER, NUMBER],
}


@pytest.mark.parametrize("key", CASES, ids=lambda key: key.__name__)
def test_each_setting_changes_the_key(key):
    usual = [values[0] for values in CASES[key]]
    made = [key(*usual)]
    for place, values in enumerate(CASES[key]):
        made += [key(*usual[:place], value, *usual[place + 1 :]) for value in values[1:]]
    assert len(set(map(repr, made))) == len(made) > 1


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"language": "de"},
        {"options": {"a": 1}},
        {"base_url": "http://127.0.0.1:1"},
        {"rate": 1},
    ],
)
def test_each_setting_of_a_service_changes_its_key(service, change):
    hosted = engine("recognizer", "deepgram")
    before = keys.hosted(hosted)
    vars(hosted).update(change)
    assert keys.hosted(hosted) != before


def test_no_kind_of_key_and_no_setting_of_an_endpointer_is_left_untried():
    functions = {
        function
        for name, function in inspect.getmembers(keys, inspect.isfunction)
        if function.__module__ == keys.__name__ and not name.startswith("_")
    }
    assert functions == {*CASES, keys.hosted}
    varied = {key for key in Endpointer.model_fields if len({getattr(each, key) for each in TURNS}) > 1}
    assert set(Endpointer.model_fields) - varied == {"id", "label", "base", "turn_model"}


def test_the_mixes_of_an_enhancer_share_its_own_output():
    assert keys.output(with_spec(wet=0.5), ITEM, unmixed=True) == keys.output(ENGINE, ITEM)


def test_the_far_end_counts_only_for_a_detector_that_takes_it():
    one, other = STREAMED[::2]
    assert keys.heard_by(WITHOUT_FAR_END, one, "audio") == "audio"
    for detector, kinds in ((ENGINE, 2), (WITHOUT_FAR_END, 1)):
        assert len({keys.track(WITHOUT_FAR_END, detector, [item], [item]) for item in (one, other)}) == kinds


def test_no_other_module_makes_a_key():
    package = Path(keys.__file__).parents[1]
    assert [
        file.name for file in package.rglob("*.py") if " Key(" in file.read_text().replace("class Key(", "")
    ] == ["keys.py"]
