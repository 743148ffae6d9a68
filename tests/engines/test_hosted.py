"""Hosted recognizers, against a server on loopback. None of these has met its real service."""

import json
import re
import socket
import subprocess
import time
from contextlib import closing
from email.utils import formatdate
from pathlib import Path

import numpy as np
import pytest
import soundfile
from fake_service import KEY
from support import DEMO, OFFLINE, arm, cli, command, engine, flags, rows_of

from nulltest import InputError, Unavailable, run_matrix
from nulltest.audio.samples import Audio
from nulltest.base.errors import EngineFault
from nulltest.base.files import cache_folder
from nulltest.base.hashes import digest
from nulltest.engines.loading import build
from nulltest.engines.recognizers.hosted import client, openai
from nulltest.engines.registry import find_engine
from nulltest.run import keys
from nulltest.run.cache import Cache

SERVICES = ["deepgram", "assemblyai", "openai"]
TONE = Audio((0.2 * np.sin(np.arange(16_000) / 5)).astype(np.float32), 16_000)
SMALL = OFFLINE | {"clips": 2, "condition": "clean", "backend": "wiener"}


class Memo(dict):
    put = dict.__setitem__


def ask(name, audio=TONE, memo=None, **settings):
    service = engine("recognizer", name, **settings)
    try:
        return service.transcribe(audio, Memo() if memo is None else memo).text
    finally:
        service.client.close()


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_WAIT_S", 0.001)


@pytest.mark.parametrize("name", SERVICES)
def test_the_service_hears_the_audio_and_silence_is_no_error(service, name):
    assert ask(name) == "hello there"
    assert service.heard[0].rate == 16_000 and np.abs(service.heard[0].samples - TONE.samples).max() < 1e-4
    service.hear = lambda audio: ""
    assert ask(name, encoding="mulaw") == ""
    assert service.heard[1].rate == 8000
    assert np.abs(service.heard[1].samples - TONE.samples[::2])[50:-50].max() < 0.01


def test_production_options_are_passed_through(service):
    options = {
        "keyterm": ["Acme", "SIM card"],
        "smart_format": True,
        "encoding": "mulaw",
        "sample_rate": 8000,
    }
    ask("deepgram:nova-2-phonecall", options=options, language="de")
    assert len(service.requests[0].body) == 8000
    assert service.requests[0].query == {
        "model": ["nova-2-phonecall"],
        "language": ["de"],
        "mip_opt_out": ["true"],
        "keyterm": ["Acme", "SIM card"],
        "smart_format": ["true"],
        "encoding": ["mulaw"],
        "sample_rate": ["8000"],
    }
    ask("assemblyai:universal-2", options={"keyterms_prompt": ["Acme"]}, language="en-GB")
    order = service.jobs[0][0]
    assert (order["speech_models"], order["language_code"], order["keyterms_prompt"]) == (
        ["universal-2"],
        "en_uk",
        ["Acme"],
    )
    ask("openai", options={"prompt": "Acme"})
    assert service.requests[-1].form().items() >= {"languages[]": [b"en"], "prompt": [b"Acme"]}.items()
    ask("openai:own-model")
    assert service.requests[-1].form().items() >= {"language": [b"en"], "model": [b"own-model"]}.items()


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(service, as_date):
    faults = [
        (
            429,
            {"err_msg": "Too many"},
            {"Retry-After": formatdate(time.time() + 2, usegmt=True) if as_date else 1},
        )
    ]
    service.fault = lambda _: faults and faults.pop()
    assert ask("deepgram") == "hello there"
    assert service.requests[1].time - service.requests[0].time >= 0.8


@pytest.mark.parametrize(
    ("reply", "tries", "message"),
    [
        ((503, "<html>down</html>", {}), 5, r"HTTP 503.*tried 5 times"),
        ((400, {"category": "INVALID", "message": "corrupt audio"}, {}), 1, "HTTP 400: corrupt audio"),
        ((402, {"err_msg": "no credit"}, {}), 1, "credit. Nothing more was sent"),
        ((429, {"error": {"message": "Pay", "code": "insufficient_quota"}}, {}), 1, "Nothing more was sent"),
        ((429, {"error": {"code": "credit_balance_exhausted"}}, {}), 1, "credit. Nothing more was sent"),
        ((429, {"error": "slow down"}, {"Retry-After": 3600}), 1, "wait of 3600 s"),
        ((200, "<html>", {}), 1, "not a JSON object"),
        ((200, {"results": {}}, {}), 1, "holds no transcript"),
    ],
)
@pytest.mark.parametrize("name", SERVICES)
def test_errors_are_told_and_retried_only_if_that_can_help(service, name, reply, tries, message):
    service.fault = lambda _: reply
    with pytest.raises(EngineFault, match=message):
        ask(name)
    assert len(service.requests) == tries


def test_a_server_that_hangs_or_is_not_there(service):
    service.delay_s = 1
    with pytest.raises(EngineFault, match=r"no answer in 0\.1 s"):
        ask("deepgram", timeout_s=0.1, retries=1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(EngineFault, match="cannot be reached"):
            ask("openai", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")


def test_an_unfinished_job_is_fetched_later_and_a_failed_one_is_told(service):
    memo, service.job_status = Memo(), "processing"
    with pytest.raises(EngineFault, match="not done yet"):
        ask("assemblyai", Audio(TONE.samples[:3200], 16_000), memo, timeout_s=0.3)
    service.job_status = "completed"
    assert (ask("assemblyai", memo=memo), len(service.jobs)) == ("hello there", 1)
    service.job_status = "error"
    with pytest.raises(EngineFault, match="too short"):
        ask("assemblyai")


def test_audio_over_openais_limit_goes_in_pieces(service, monkeypatch):
    monkeypatch.setattr(openai, "_MOST_SAMPLES", 48_000)
    ask("openai", Audio(np.tile(TONE.samples, 7), 16_000))
    lengths = list(map(len, service.heard))
    assert sum(lengths) == 7 * 16_000 and max(lengths) <= 48_000


def counted_call(seconds):
    """A call at 8 kHz with a click in each second, which a recognizer can count however it is cut."""
    samples = np.zeros(seconds * 8000, dtype=np.float32)
    samples[4000::8000] = 0.5
    return Audio(samples, 8000)


def words_a_second(count):
    return lambda audio: " ".join(["word"] * count * np.count_nonzero(audio.samples))


@pytest.mark.parametrize(
    ("model", "seconds", "longest_s"),
    [
        ("gpt-transcribe", 1490, 1400),
        ("gpt-4o-transcribe", 1490, 240),
        ("gpt-4o-mini-transcribe", 700, 240),
        ("gpt-4o-transcribe-diarize", 70, 30),
    ],
)
def test_a_long_call_is_transcribed_whole_and_sent_once(service, model, seconds, longest_s):
    service.hear = words_a_second(3)
    assert len(ask(f"openai:{model}", counted_call(seconds)).split()) == seconds * 3
    assert max(audio.seconds for audio in service.heard) <= longest_s
    assert sum(map(len, service.heard)) == seconds * 8000


def test_a_reply_that_stops_at_the_token_limit_is_asked_for_in_parts(service):
    service.hear, memo = words_a_second(12), Memo()
    assert len(ask("openai:gpt-4o-transcribe", counted_call(200), memo).split()) == 2400
    sent = len(service.requests)
    assert len(ask("openai:gpt-4o-transcribe", counted_call(200), memo).split()) == 2400
    service.hear = lambda audio: "again " * 3000  # A loop on a short clip is the model's answer.
    assert len(ask("openai:gpt-4o-transcribe").split()) == 2000 and len(service.requests) == sent + 1


def test_a_noted_piece_is_used_only_for_the_same_cut(service):
    assert ask("openai", memo=Memo({"piece 0": "paid for"})) == "paid for"
    assert "paid for" not in ask("openai", counted_call(1490), Memo({"piece 0": "paid for"}))


@pytest.mark.parametrize(
    ("name", "options", "seconds", "is_kept"),
    [
        ("openai:gpt-transcribe", {}, 1490, True),
        ("openai:gpt-4o-transcribe", {}, 240, True),
        ("openai:gpt-4o-transcribe", {}, 700, False),
        ("assemblyai:universal-2", {"keyterms_prompt": ["Acme"]}, 1, True),
        ("deepgram-live:nova-3", {"keyterm": ["Acme"]}, 1, True),
        ("assemblyai-live:universal-streaming-english", {"format_turns": True}, 1, True),
        ("assemblyai-live:universal-streaming-english", {"keyterms_prompt": ["Acme"]}, 1, False),
        ("assemblyai-live:u3-rt-pro", {"language_code": "en"}, 1, True),
        ("assemblyai-live:u3-rt-pro", {}, 1, False),
    ],
)
def test_a_stored_reply_keeps_its_key_unless_its_request_was_wrong(service, name, options, seconds, is_kept):
    family, model = name.split(":")
    address = service.address + ("/v1" if family == "openai" else "")
    stored = [family.removesuffix("-live"), address, model, "en", options, None, None]
    if family.endswith("-live"):
        stored.append("live")
    identity = engine("recognizer", name, options=options).identity(seconds)
    assert (digest(identity) == digest(stored)) == is_kept


def test_a_run_serves_a_stored_short_reply_and_not_one_that_may_be_cut_short(service):
    stored = digest("hosted", ["openai", f"{service.address}/v1", "gpt-4o-transcribe", "en", {}, None, None])
    Path("calls").mkdir()
    with closing(Cache(cache_folder())) as cache:
        for seconds in (2, 241):
            call = counted_call(seconds)
            soundfile.write(f"calls/{seconds}.wav", call.samples, call.rate)
            Path(f"calls/{seconds}.txt").write_text("hello there")
            cache.put(keys.transcript(stored, call.digest()), {"text": "paid for", "model": None})
    run_matrix(
        corpus="calls", backends="raw", stt="openai:gpt-4o-transcribe", vad="rms", measures=False, jobs=1
    )
    assert sorted(row["hypothesis"] for row in rows_of("out")) == ["hello there hello there", "paid for"]


def test_a_rate_limit_is_waited_out_and_one_that_never_lifts_is_told(service, monkeypatch, caplog):
    limited = (429, {"error": {"message": "Too many a minute", "code": "rate_limit_exceeded"}}, {})
    service.fault = lambda _: len(service.requests) <= 7 and limited
    assert ask("openai") == "hello there" and caplog.text.count("has reached its rate limit") == 1
    monkeypatch.setattr(client, "_RATE_LIMIT_S", 0.01)
    service.fault = lambda _: limited
    with pytest.raises(EngineFault, match="HTTP 429: Too many a minute"):
        ask("openai", retries=1)


@pytest.mark.parametrize(
    ("balance", "options", "message"),
    [
        (-1, {}, "balance is negative.*Check the account's credit"),
        (1, {"language_code": "en", "language_detection": True}, "Only one of.*Check the model"),
    ],
)
def test_no_more_audio_is_uploaded_once_an_order_is_refused(service, balance, options, message):
    service.balance = balance
    recognizer = engine("recognizer", "assemblyai", options=options)
    for _ in range(3):
        with pytest.raises(EngineFault, match=message):
            recognizer.transcribe(TONE, Memo())
    assert len(service.uploads) == 1


def test_a_job_that_was_paid_for_outlives_an_empty_account(service):
    memo = Memo(job="7")
    service.fault = lambda _: (400, {"error": "Your current account balance is negative."}, {})
    with pytest.raises(EngineFault, match="Nothing more was sent"):
        ask("assemblyai", memo=memo)
    assert memo == {"job": "7"}
    service.fault = lambda _: (404, {"error": "Not found"}, {})
    with pytest.raises(EngineFault, match="HTTP 404"):
        ask("assemblyai", memo=memo)
    assert memo == {"job": ""}


@pytest.mark.parametrize("options", [{"language_detection": True}, {"language_codes": ["en", "es"]}])
def test_options_that_choose_the_language_are_sent_without_a_language_code(service, options):
    assert ask("assemblyai", options=options) == "hello there"
    order, _ = service.jobs[0]
    assert order.items() >= options.items() and "language_code" not in order


def test_silence_is_no_error_under_language_detection(service):
    service.job_status = "error"
    service.job_error = "language_detection cannot be performed on files with no spoken audio."
    assert ask("assemblyai", options={"language_detection": True}) == ""


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("assemblyai-live", {"options": {"noise_suppression_model": "far-field"}}, "raw would not be raw"),
        ("assemblyai-live:universal-streaming-english", {"language": "de"}, "knows only en, and"),
        ("assemblyai-live:universal-streaming-multilingual", {"language": "hi"}, "the language is hi"),
        ("deepgram-live:flux-general-en", {}, "'flux-general-en' is a Flux model.*/v2/listen"),
        ("deepgram", {"options": {"model": "flux-general-multi"}}, "'flux-general-multi' is a Flux model"),
        ("deepgram-live", {"options": {"keywords": {"Acme": 2}}}, "keywords: Deepgram takes no mapping"),
        ("deepgram", {"options": {"keywords": [{"Acme": 2}]}}, "keywords: Deepgram takes no mapping"),
    ],
)
def test_what_a_service_would_refuse_or_misread_is_refused_by_name(service, name, settings, message):
    with pytest.raises(InputError, match=message):
        engine("recognizer", name, **settings)


def test_settings_are_checked_before_anything_is_sent(service, monkeypatch):
    for name, settings, message in (
        ("assemblyai", {"options": {"voice_focus": "near-field"}}, "raw would not be raw"),
        ("deepgram", {"options": {"encoding": "flac"}}, "give an encoding"),
        ("openai", {"base_url": f"127.0.0.1:{service.server_port}"}, "base address"),
    ):
        with pytest.raises(InputError, match=message):
            engine("recognizer", name, **settings)
    monkeypatch.delenv("DEEPGRAM_API_KEY")
    monkeypatch.delenv("DEEPGRAM_BASE_URL")
    with pytest.raises(Unavailable, match="Set DEEPGRAM_API_KEY"):
        build(find_engine("recognizer", "deepgram"), None)


def test_a_turn_study_sends_no_more_than_it_says_even_behind_detectors_that_are_held_open(service):
    study = {"corpus": DEMO, "noise": DEMO / "noise", "clips": 1, "speakers": 1, "condition": "noise_snr0"}
    engines = ("--vad", "rms", "--vad", "silero:faster-whisper", "--backend", "wiener", "--stt", "deepgram")
    done = cli("turns", *flags(study), *engines, "--endpointer", "livekit", "--jobs", 1)
    bound = float(re.search(r"Sending at most ([\d.]+) minutes of audio to deepgram", done.stderr)[1])
    assert bound / 4 < sum(audio.seconds for audio in service.heard) / 60 <= bound


def test_a_run_says_what_it_will_send_and_never_sends_it_twice(service):
    arguments = ("run", *flags(SMALL), "--backend", "passthrough", "--stt", "deepgram")
    first = cli(*arguments)
    minutes = sum(audio.seconds for audio in service.heard) / 60
    assert first.returncode == 0 and len(service.heard) == len(rows_of("out")) * 2 // 3
    assert (
        f"Sending {minutes:.{1 if minutes >= 1 else 2}f} minutes of audio to deepgram at 127.0.0.1"
        in first.stderr
    )
    sent = len(service.requests)
    assert "Sending nothing" in cli(*arguments).stderr and len(service.requests) == sent
    assert "nova-3 1" in Path("out/report.md").read_text()
    assert not any(KEY.encode() in file.read_bytes() for file in Path().rglob("*") if file.is_file())


def test_a_killed_run_pays_for_no_job_again(service):
    service.job_status = "processing"
    arguments = ("run", *flags(SMALL), "--stt", "assemblyai", "--jobs", 1)
    with subprocess.Popen(command(*arguments), stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not any("/transcript/" in request.path for request in service.requests):
            time.sleep(0.01)
        run.kill()
    service.job_status = "completed"
    assert len(service.jobs) >= 1 and cli(*arguments).returncode == 0
    assert len(service.jobs) == len(rows_of("out"))


def test_concurrency_is_bounded(service):
    service.delay_s = 0.15
    Path("two.yaml").write_text("base: deepgram\nsettings: {concurrency: 2}\n")
    run_matrix(**SMALL | {"backend": "raw"}, stt="two.yaml", jobs=6)
    assert service.most_open <= 2 < len(service.requests)


def test_a_wrong_key_stops_the_sending_and_is_not_shown(service, monkeypatch):
    monkeypatch.setenv("DEEPGRAM_API_KEY", "wrong-secret")
    done = cli("run", *flags(SMALL), "--stt", "deepgram", "--jobs", 1)
    assert (done.returncode, len(service.requests)) == (3, 1) and "Check the key" in done.stdout + done.stderr
    assert "wrong-secret" not in done.stdout + done.stderr + Path("out/utterances.jsonl").read_text()
    assert arm(json.loads(Path("out/benchmark.json").read_text()), "raw")["wer"] is None
