"""From the export to the 8-bit graphs that the adapter loads."""

import re
import shutil
from pathlib import Path

from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from nulltest.engines.recognizers.moonshine import files
from nulltest.engines.recognizers.moonshine.decoder import rebuild_decoder
from nulltest.engines.recognizers.moonshine.encoder import rebuild_encoder

# The vocabulary is a multilingual one, and on a scrap of speech the model may reach for another script or a raw
# byte, which is written as <0xE8>. ▁ stands for a space.
_ENGLISH_TOKEN = re.compile(r"(?!<.+>)[▁ -~¡-ÿ–—‘’“”…€]+")


def rebuild(export: Path, folder: Path) -> None:
    vocabulary = Tokenizer.from_file(str(export / files.TOKENIZER)).get_vocab()
    english = sorted(number for token, number in vocabulary.items() if _ENGLISH_TOKEN.fullmatch(token))
    shutil.copyfile(export / files.TOKENIZER, folder / files.TOKENIZER)
    with threadpool_limits(1):  # More threads round some weights differently.
        rebuild_decoder(export / files.DECODER, english, folder)
        rebuild_encoder(export / files.ENCODER, folder)
