"""The code that puts the chosen front end in an agent. It holds numbers and our own names, and no user's text."""

from collections.abc import Iterator

from nulltest.base.backends import RAW
from nulltest.report.document import Block, Listing, Paragraph, Section, Strong, spans, with_code
from nulltest.report.tune.names import FRAMEWORKS
from nulltest.results.folder import FRONT_END
from nulltest.results.tune.summary import (
    Adapters,
    Arguments,
    Frameworks,
    LiveKitSettings,
    PipecatSettings,
    Tuning,
)

TITLE = "Put it in your agent"
_STRATEGY = "SpeechTimeoutUserTurnStopStrategy"
_FROM_FILE = f'FrontEnd.from_file("{FRONT_END}")'
_EXTRAS = {"livekit": "livekit-agents", "pipecat": "pipecat"}


def deploying(tuning: Tuning, frameworks: Frameworks, adapters: Adapters) -> Section:
    """A framework's own classes where they can run the front end, and else our adapter. The measured one is first."""
    measured = tuning.today.framework
    own: dict[str, PipecatSettings | LiveKitSettings] = {
        "livekit": frameworks.livekit,
        "pipecat": frameworks.pipecat,
    }
    blocks: list[Block] = []
    for name in sorted(own, key=lambda each: each != measured):
        settings = own[name]
        if settings.cannot_express:
            how = f"install `nulltest[{_EXTRAS[name]}]`"
            how += "" if adapters.vad else f", copy `{FRONT_END}` to where your agent runs,"
            blocks.append(Paragraph((Strong(FRAMEWORKS[name]), *spans(with_code(f": {how} and use this.")))))
            blocks.append(Listing(_adapted(tuning, frameworks, adapters, name)))
            blocks += map(Paragraph, _limits(tuning, adapters, name))
        else:
            blocks.append(Paragraph((Strong(FRAMEWORKS[name]), ": its own settings are enough.")))
            blocks.append(
                Listing(
                    in_pipecat(settings) if isinstance(settings, PipecatSettings) else in_livekit(settings)
                )
            )
    blocks.append(
        Paragraph("Both frameworks also wait for a transcript, which no wait in this report counts.")
    )
    return Section(TITLE, blocks)


def _adapted(tuning: Tuning, frameworks: Frameworks, adapters: Adapters, name: str) -> str:
    front_end = _FROM_FILE
    if adapters.vad:
        # Where only the detector changes, the other framework keeps its own way of ending a turn.
        preset = adapters.preset if name == tuning.today.framework else name
        front_end = f'FrontEnd(vad="{adapters.vad}", endpointer="{preset}")'
    if name == "pipecat":
        return _adapted_pipecat(front_end, adapters.far_end)
    keeps_its_own = adapters.vad and name != tuning.today.framework
    return _adapted_livekit(
        front_end, adapters.far_end, None if keeps_its_own else frameworks.livekit.turn_handling
    )


def _limits(tuning: Tuning, adapters: Adapters, name: str) -> Iterator[str]:
    measured = FRAMEWORKS[tuning.today.framework]
    redo = f"diagnose with --endpointer {name}" if tuning.marked else f"tune with --framework {name}"
    if adapters.vad and name != tuning.today.framework:
        yield f"The figures were measured with {measured}'s way of ending a turn. For this one's, {redo}."
    elif name == "pipecat" and adapters.barge_in_ms:
        yield (
            f"Pipecat stops the agent as soon as it hears speech, but the figures are for {adapters.barge_in_ms:g} ms "
            f"of it, so it will stop more often than they say. If you run Pipecat, {redo}."
        )
    elif name == "livekit" and adapters.has_turn_model:
        yield "LiveKit ends turns by its own rules, and does not ask the turn model that these figures are for."
    feed = tuning.recognizer.backend if tuning.recognizer else tuning.today.recognizer_backend
    if name == "livekit" and feed != RAW:
        yield "In LiveKit, only a recognizer that does not stream gets the cleaned audio."


def _call(name: str, arguments: Arguments) -> str:
    lines = "".join(f"    {key}={value!r},\n" for key, value in arguments.items())
    return f"{name}(\n{lines})".replace("'", '"')


def _adapted_pipecat(front_end: str, has_far_end: bool) -> str:
    far_end = (
        "\n    front_end.far_end(),  # Lets it tell the agent's echo from the caller." if has_far_end else ""
    )
    return f"""# Pipecat
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.turns.user_turn_strategies import UserTurnStrategies

from nulltest.live import FrontEnd
from nulltest.live.pipecat import FrontEndProcessor, FrontEndStopStrategy

# It takes the place of your VAD analyzer and your audio filter.
front_end = FrontEndProcessor({front_end})
strategies = UserTurnStrategies(stop=[FrontEndStopStrategy()])
user_params = LLMUserAggregatorParams(user_turn_strategies=strategies)
user, assistant = LLMContextAggregatorPair(context, user_params=user_params)
pipeline = Pipeline([
    transport.input(), front_end, stt, user, llm, tts, transport.output(),{far_end}
    assistant,
])"""


def _adapted_livekit(front_end: str, has_far_end: bool, turn_handling: Arguments | None) -> str:
    far_end = (
        "\nvad.hear_far_end(session)  # Lets it tell the agent's echo from the caller." if has_far_end else ""
    )
    names, handling, argument = "AgentSession, room_io", "", ""
    if turn_handling:
        names, argument = "AgentSession, TurnHandlingOptions, room_io", " turn_handling=turn_handling,"
        handling = f"\nturn_handling = {_call('TurnHandlingOptions', turn_handling)}"
    return f"""# LiveKit
from livekit.agents import {names}

from nulltest.live import FrontEnd
from nulltest.live.livekit import FrontEndVAD

vad = FrontEndVAD(lambda: {front_end}){handling}
session = AgentSession(vad=vad,{argument} stt=stt, llm=llm, tts=tts){far_end}

# Give this to session.start, so that the audio arrives as it was recorded.
room_options = room_io.RoomOptions(audio_input=room_io.AudioInputOptions(auto_gain_control=False))"""


def in_pipecat(pipecat: PipecatSettings) -> str:
    code = f"""# Pipecat
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregatorParams
from pipecat.turns.user_stop import {_STRATEGY}
from pipecat.turns.user_turn_strategies import UserTurnStrategies

params = {_call("VADParams", pipecat.vad)}
vad = SileroVADAnalyzer(params=params)
stop = {_call(_STRATEGY, pipecat.stop_strategy)}
user_params = LLMUserAggregatorParams(vad_analyzer=vad, user_turn_strategies=UserTurnStrategies(stop=[stop]))"""
    if pipecat.pipeline:
        code += f"""

from pipecat.pipeline.worker import PipelineParams

# This rate decides which of Silero's networks runs.
pipeline_params = {_call("PipelineParams", pipecat.pipeline)}"""
    return code


def in_livekit(livekit: LiveKitSettings) -> str:
    return f"""# LiveKit
from livekit.agents import AgentSession, TurnHandlingOptions, inference

vad = {_call("inference.VAD", livekit.vad)}
turn_handling = {_call("TurnHandlingOptions", livekit.turn_handling)}
session = AgentSession(vad=vad, turn_handling=turn_handling)"""
