import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from nulltest.base.errors import EngineFault
from nulltest.engines.recognizers.hosted.assemblyai import AssemblyAI
from nulltest.engines.recognizers.hosted.socket import LiveService, Message

_ENCODINGS = {"linear16": "pcm_s16le", "mulaw": "pcm_mulaw"}


class LiveAssemblyAI(LiveService, AssemblyAI):
    closing, last = ("ForceEndpoint", "Terminate"), "Termination"
    refusals = (1008,)
    passing = (*LiveService.passing, 3005, 3009)

    def address(self) -> str:
        """The service streams from a host beside the usual one, in each region."""
        root = re.sub(r"^https://api(?=(\.\w+)?\.assemblyai\.com)", "https://streaming", self.base_url)
        return f"{root.removesuffix('/v2')}/v3/ws"

    @property
    def host(self) -> str:
        return urlsplit(self.address()).netloc

    def query(self, rate: int) -> dict[str, Any]:
        if (encoding := _ENCODINGS.get(self.encoding or "linear16")) is None:
            raise EngineFault("it streams only linear16 and mulaw. Change settings.encoding")
        return {"speech_model": self.model} | self.options | {"encoding": encoding, "sample_rate": rate}

    def finals(self, messages: list[Message]) -> Mapping[object, tuple[int, str]]:
        """A turn may come again, formatted. The last of each counts."""
        return {
            message["turn_order"]: (index, message["transcript"])
            for index, message in enumerate(messages)
            if message.get("type") == "Turn" and message["end_of_turn"]
        }
