"""Models on the Hugging Face hub, or in a folder of the user's."""

from collections.abc import Sequence
from pathlib import Path

from nulltest.base.errors import InputError, Unavailable

_REVISIONS = {
    "openai/whisper-base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "facebook/wav2vec2-base-960h": "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
}


def hub_folder(name: str, files: Sequence[str], unwanted: Sequence[str] = ()) -> Path:
    """`name` is a repository, of which only `files` are downloaded, or an absolute path."""
    if Path(name).is_absolute():
        if not Path(name).is_dir():
            raise InputError(f"{name}: no such folder. Give a model's folder or its hub name.")
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(
                name,
                revision=_REVISIONS.get(name),
                allow_patterns=list(files),
                ignore_patterns=list(unwanted),
            )
        )
    except Exception as error:  # The client raises errors of several unrelated families.
        raise Unavailable(
            f"{name} could not be downloaded from Hugging Face ({str(error).strip().splitlines()[0][:200]}). "
            "Check the name and the connection, or give the model's path after a colon."
        ) from None
