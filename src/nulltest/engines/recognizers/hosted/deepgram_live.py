from collections.abc import Mapping
from typing import Any

from nulltest.engines.recognizers.hosted.deepgram import Deepgram
from nulltest.engines.recognizers.hosted.socket import LiveService, Message


class LiveDeepgram(LiveService, Deepgram):
    closing, last = ("CloseStream",), "Metadata"

    def address(self) -> str:
        return f"{self.base_url.removesuffix('/v1')}/v1/listen"

    def query(self, rate: int) -> dict[str, Any]:
        chosen = {"model": self.model, "language": self.language, "mip_opt_out": True} | self.options
        return chosen | {"encoding": self.encoding or "linear16", "sample_rate": rate, "channels": None}

    def finals(self, messages: list[Message]) -> Mapping[object, tuple[int, str]]:
        return {
            index: (index, message["channel"]["alternatives"][0]["transcript"])
            for index, message in enumerate(messages)
            if message.get("type") == "Results" and message["is_final"]
        }

    def served(self, messages: list[Message]) -> str | None:
        models = (
            each["metadata"].get("model_info")
            for each in messages
            if each.get("type") == "Results" and "metadata" in each
        )
        return next((f"{model.get('name')} {model.get('version')}" for model in models if model), None)
