"""Backgrounds, tones and changes of caller on real calls, measured without the package's own meters."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, lfilter, sosfilt
from support import cli, pinned

from nulltest.audio.samples import Audio
from nulltest.conditions.condition import STANDARD, find_condition, parse_condition, preset_names
from nulltest.conditions.sources.music import music
from nulltest.conditions.sources.revoicing import pitches, revoiced
from nulltest.data.corpora.finding import Reading, read_built_in
from nulltest.data.corpus import Clip
from nulltest.data.sounds import choose_sounds
from nulltest.data.sources import Source
from nulltest.run.inputs import inputs_of
from nulltest.run.measuring import knows_clean_speech
from nulltest.scoring.frames import Labels
from nulltest.scoring.turns import split_into_turns

RATE = 8000
RUMBLING = "c0c8d261058841ac"  # P.56 over this whole call comes out 3 dB under the caller's speech.
NEW = [name for name in preset_names() if find_condition(name).finds_speech]


@pytest.fixture(scope="module")
def call():
    pinned("data/harper-valley/LICENSE")
    return next(clip for clip in read_built_in(Reading()).clips if clip.id == RUMBLING)


def degraded(clip, condition, seed=1):
    if not isinstance(condition, str):
        return parse_condition({"steps": [condition]}, str, "x").apply(clip, choose_sounds(), seed)
    return find_condition(condition).apply(clip, choose_sounds(), seed)


def added(clip, signal):
    return signal.audio.samples / signal.headroom_gain - clip.load().samples


def inside(spans, length):
    flags = np.zeros(length, bool)
    for start, end in spans:
        flags[start // 2 : end // 2] = True
    return flags


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def frames(samples, size=160):
    return samples[: len(samples) // size * size].reshape(-1, size)


def sounding(samples):
    power = np.mean(frames(samples) ** 2, axis=1)
    return power > np.percentile(power, 98) / 1000


def as_file(folder, *channels, rate=RATE, **fields):
    soundfile.write(folder / "call.wav", np.column_stack(channels), rate, "FLOAT")
    sides = {"channel": 0, "agent_channel": 1} if channels[1:] else {}
    return Clip("call", Source("call.wav", folder / "call.wav"), **sides, **fields)


@pytest.mark.parametrize(
    ("name", "snr"),
    [
        ("competing_snr12", 12),
        ("room_talker_snr6", 6),
        ("television_snr18", 18),
        ("babble_snr10", 10),
        ("passing_voices_snr10", 10),
        ("music_snr10", 10),
        ("echo_late", 10),
        ("ringback", 0),
        ("keypad", 0),
    ],
)
def test_the_level_is_what_the_name_says_and_the_agent_is_untouched(call, name, snr):
    caller, signal = call.load().samples, degraded(call, name)
    sound = added(call, signal)
    speech = decibels(caller[inside(call.labels.speech, len(caller))])
    assert speech - decibels(frames(sound)[sounding(sound)]) == pytest.approx(snr, abs=1.5)
    assert signal.far_end.digest() == call.far_end().digest()


@pytest.mark.parametrize("is_labelled", [True, False])
def test_a_noisy_line_does_not_count_as_the_callers_speech(call, tmp_path, is_labelled):
    caller = call.load().samples
    speech = decibels(caller[inside(call.labels.speech, len(caller))])
    hiss = np.random.default_rng(0).normal(0, 10 ** ((speech - 15) / 20), len(caller))
    noisy = as_file(tmp_path, caller + hiss, labels=call.labels if is_labelled else None)
    assert speech - decibels(added(noisy, degraded(noisy, "babble_snr10"))) == pytest.approx(10, abs=1)


@pytest.mark.parametrize("name", ["room_talker_snr12", "television_snr12", "music_snr10"])
def test_a_background_lasts_a_long_call(call, tmp_path, name):
    long = as_file(tmp_path, np.tile(call.load().samples, 7))
    heard = np.flatnonzero([True, *sounding(added(long, degraded(long, name))), True])
    assert long.load().seconds > 330 and np.diff(heard).max() * 0.02 < 3


def test_passing_voices_come_and_go_when_the_row_says(call):
    signal = degraded(call, "passing_voices_snr10")
    sound, drawn = added(call, signal), signal.draws[0]
    visits = inside(2 * np.array(drawn["visitSamples"]), len(sound))
    assert len(set(drawn["passing"])) > 2 and 0.25 < visits.mean() < 0.55
    assert decibels(sound[visits]) > decibels(sound[~visits]) + 15


def test_a_talker_across_the_room_never_comes_through_the_handsets_own_path(call):
    short = replace(call, span=(9, 11), labels=None)
    rooms = {degraded(short, "room_talker_snr12", seed).draws[0]["room"] for seed in range(12)}
    assert len(rooms) > 4 and all(room.startswith("air_binaural") for room in rooms)


def test_the_caller_drops_between_turns_and_the_lines_noise_stays(call, tmp_path):
    caller = call.load().samples + np.random.default_rng(0).normal(0, 0.003, len(call.load()))
    speech = inside(call.labels.speech, len(caller))
    for labels in (call.labels, None):
        signal = degraded(clip := as_file(tmp_path, caller, labels=labels), "caller_drops_12db")
        start, after = signal.draws[0]["dropsAtSample"], signal.audio.samples
        assert np.array_equal(after[:start], clip.load().samples[:start])
        assert (
            not speech[start - RATE : start + RATE].any() and 0.3 < speech[:start].sum() / speech.sum() < 0.7
        )
        later = speech & (np.arange(len(caller)) > start)
        assert decibels(caller[later]) - decibels(after[later]) == pytest.approx(12, abs=0.2)
        floors = [np.median(frames(each[start:]).std(axis=1)) for each in (caller, after)]
        assert floors[1] == pytest.approx(floors[0], rel=0.1)


@pytest.mark.parametrize(("hertz", "pitch", "formants"), [(100, 1.6, 1.15), (200, 0.625, 0.87)])
def test_revoicing_moves_the_pitch_and_the_formant_of_a_known_vowel(hertz, pitch, formants):
    pulses = np.arange(RATE) % (RATE // hertz) == 0
    vowel = Audio(0.1 * lfilter([1], [1, -2 * 0.93 * np.cos(2 * np.pi * 1400 / RATE), 0.93**2], pulses), RATE)
    power = np.abs(np.fft.rfft(revoiced(vowel, pitches(vowel, 1e-4), pitch, formants).samples)) ** 2
    assert RATE / (20 + np.argmax(np.fft.irfft(power)[20:90])) == pytest.approx(hertz * pitch, rel=0.02)
    assert np.argmax(power) == pytest.approx(1400 * formants, abs=hertz * pitch * 0.6)


def test_the_second_caller_has_another_voice_at_the_same_times(call):
    signal, caller = degraded(call, "second_caller"), call.load().samples
    drawn = signal.draws[0]
    start = drawn["secondCallerAtSample"]
    assert np.array_equal(signal.audio.samples[:start], caller[:start])
    old, new = caller[start:], signal.audio.samples[start:]
    speech = inside(call.labels.speech, len(caller))[start:]
    assert decibels(new[speech]) - decibels(old[speech]) == pytest.approx(-6, abs=0.3)
    assert np.corrcoef(frames(old).std(axis=1), frames(new).std(axis=1))[0, 1] > 0.97
    before, after = (pitches(Audio(each, RATE), 0.005) for each in (old, new))
    both = (before > 0) & (after > 0)
    assert np.median(after[both] / before[both]) == pytest.approx(drawn["pitch"], rel=0.03)


def bursts(sound):
    on = np.convolve(np.abs(sound) > 1e-4, np.ones(40), "same") > 0
    return np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2)


def strongest(sound, low, high):
    return low + np.argmax(np.abs(np.fft.rfft(sound, 2 * RATE))[2 * low : 2 * high]) / 2


def test_the_keys_that_the_row_names_can_be_decoded_and_leave_the_speech_alone(call):
    signal = degraded(call, "keypad")
    sound = added(call, signal)
    assert np.abs(sound[inside(call.labels.speech, len(sound))]).max() < 1e-6
    keys = ""
    for start, end in bursts(sound):
        row = np.argmin(np.abs(strongest(sound[start:end], 600, 1050) - np.array([697, 770, 852, 941])))
        column = np.argmin(np.abs(strongest(sound[start:end], 1100, 1700) - np.array([1209, 1336, 1477])))
        keys += ["123", "456", "789", "*0#"][row][column]
    assert len(keys) > 10 and keys == signal.draws[0]["keys"]


def test_north_american_ringback_is_440_and_480_hertz_for_two_seconds_in_six(call):
    sound = added(call, degraded(call, {"ringback": {"plan": "north_america"}}))
    (start, end), (again, _) = bursts(sound)[:2]
    assert ((end - start) / RATE, (again - start) / RATE) == pytest.approx((2, 6), abs=0.01)
    assert (strongest(sound[start:end], 300, 460), strongest(sound[start:end], 460, 3000)) == (440, 480)


def test_music_keeps_to_a_key_has_bass_and_differs_by_seed():
    pieces = [music(15 * RATE, RATE, np.random.default_rng(seed)) for seed in range(4)]
    for piece in pieces:
        power, hertz = np.abs(np.fft.rfft(piece)) ** 2, np.fft.rfftfreq(len(piece), 1 / RATE)
        notes = np.rint(12 * np.log2(hertz[hertz > 150] / 440)).astype(int) % 12
        chroma = np.bincount(notes, power[hertz > 150])
        major = np.isin(np.arange(12), [0, 2, 4, 5, 7, 9, 11])
        assert max(chroma[np.roll(major, key)].sum() for key in range(12)) > 0.9 * chroma.sum()
        assert decibels(sosfilt(butter(4, 150, fs=RATE, output="sos"), piece)) > -20
    assert np.abs(np.corrcoef(pieces) - np.eye(4)).max() < 0.2


@pytest.mark.parametrize("has_transcript", [True, False])
def test_in_a_barge_in_the_agents_sound_and_its_truth_run_on_together(call, tmp_path, has_transcript):
    if not has_transcript:
        call = as_file(tmp_path, call.load().samples, call.far_end().samples, labels=call.labels)
    (item,) = inputs_of([call], [find_condition("echo_barge_in")], choose_sounds(), 1)
    signal, speech = degraded(call, "echo_barge_in"), call.labels.speech
    assert item.measure().far_end_sha256 == signal.far_end.digest() == item.clip.far_end().digest()
    turns = split_into_turns(speech, call.agent_speech(), 24_000)
    assert split_into_turns(speech, item.clip.agent_speech(), 24_000) == turns
    far_end, echo = signal.far_end.samples, added(call, signal)
    was, now = (inside(clip.agent_speech(), len(far_end)) for clip in (call, item.clip))
    assert np.array_equal(far_end[was | ~now], call.far_end().samples[was | ~now])
    starts = [turn[0][0] // 2 for turn in turns]
    assert not was[starts].any() and now[starts].all() and signal.draws[0] == {"bargeIns": len(turns)}
    over = now & inside(speech, len(far_end))
    assert decibels(far_end[over]) == pytest.approx(decibels(far_end[was]), abs=4)
    assert decibels(call.load().samples[over]) - decibels(echo[over]) == pytest.approx(10, abs=4)


def test_other_labels_make_another_input_only_where_a_step_goes_by_them(call):
    relabelled = replace(call, labels=Labels(call.labels.speech[1:], "a test"))
    for name, tags in (("keypad", 2), ("competing_snr5", 1)):
        inputs = inputs_of([call, relabelled], [find_condition(name)], choose_sounds(), 1)
        assert len({item.tag for item in inputs}) == tags
    assert not set(NEW) & set(STANDARD)


@pytest.mark.parametrize(("seconds", "gain", "rate"), [(0.01, 1, 8000), (0.6, 30, 44_100), (1, 0, 16_000)])
def test_short_loud_and_silent_clips_keep_their_length_and_never_clip(call, tmp_path, seconds, gain, rate):
    word = replace(call, span=(10, 10 + seconds)).load().at(rate).samples
    clip = as_file(tmp_path, np.clip(gain * word, -1, 1), gain * word / 30, rate=rate)
    for name in NEW:
        audio = degraded(clip, name).audio
        assert (len(audio), audio.rate) == (len(word), rate) and np.abs(audio.samples).max() <= gain / (
            gain or 1
        )
        assert degraded(clip, name).audio.digest() == audio.digest()


def test_a_changed_caller_is_not_measured_against_the_recording(call):
    conditions = [find_condition(name) for name in ("second_caller", "caller_drops_12db", "music_snr10")]
    inputs = inputs_of([call], conditions, choose_sounds(), 1)
    assert [knows_clean_speech(item, False) for item in inputs] == [False, False, True]


def test_exported_calls_hold_what_a_study_hears_and_are_never_written_over(tmp_path):
    pinned("data/harper-valley/LICENSE")
    arguments = [
        "data",
        "export",
        "harper-valley",
        "calls",
        "--condition",
        "keypad",
        "--speakers",
        "1",
        "--clips",
        "1",
        "--seed",
        "1",
    ]
    done = cli(*arguments)
    assert done.returncode == 0 and "--channel 0 --agent-channel 1" in done.stdout and "CC BY" in done.stdout
    (file,) = (tmp_path / "calls").iterdir()
    source = next(clip for clip in read_built_in(Reading()).clips if clip.id == file.stem)
    channels, rate = soundfile.read(file, dtype="float32")
    assert rate == RATE and np.array_equal(channels[:, 0], degraded(source, "keypad").audio.samples)
    assert np.array_equal(channels[:, 1], source.far_end().samples)
    again = cli(*arguments)
    assert again.returncode and "exists already" in again.stderr
