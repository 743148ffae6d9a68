"""The steps that a condition can chain, by their names in YAML."""

from nulltest.conditions.signal import Step
from nulltest.conditions.steps.background import Music, PassingVoices, RoomTalker, Television
from nulltest.conditions.steps.barge_in import BargeIn
from nulltest.conditions.steps.caller import CallerDrops, SecondCaller
from nulltest.conditions.steps.codec import Codec
from nulltest.conditions.steps.echo import Echo
from nulltest.conditions.steps.handset import Suppress
from nulltest.conditions.steps.level import CallerLevel, Clipping, Gain, Level, NoSpeech
from nulltest.conditions.steps.loss import PacketLoss
from nulltest.conditions.steps.mixing import Babble, Competing, Noise
from nulltest.conditions.steps.resample import Resample
from nulltest.conditions.steps.reverb import Reverb
from nulltest.conditions.steps.tones import Keypad, Ringback

STEPS: dict[str, type[Step]] = {
    "noise": Noise,
    "babble": Babble,
    "competing": Competing,
    "room_talker": RoomTalker,
    "passing_voices": PassingVoices,
    "television": Television,
    "music": Music,
    "ringback": Ringback,
    "keypad": Keypad,
    "caller_drops": CallerDrops,
    "second_caller": SecondCaller,
    "reverb": Reverb,
    "echo": Echo,
    "barge_in": BargeIn,
    "suppress": Suppress,
    "resample": Resample,
    "codec": Codec,
    "packet_loss": PacketLoss,
    "gain": Gain,
    "level": Level,
    "caller_level": CallerLevel,
    "clipping": Clipping,
    "no_speech": NoSpeech,
}
