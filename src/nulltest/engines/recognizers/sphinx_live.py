import pocketsphinx

from nulltest.audio.samples import Samples, to_int16


class LiveSphinx:
    """Only the first pass of the search. The later ones need the whole utterance, so they do not stream."""

    id = "pocketsphinx-live"
    sample_rate = 16_000
    block_size = 320

    def reset(self) -> None:
        # A decoder adapts to what it has heard, so each clip gets a new one.
        self._decoder = pocketsphinx.Decoder(
            samprate=self.sample_rate, fwdflat=False, bestpath=False, loglevel="FATAL"
        )
        self._decoder.start_utt()

    def process(self, block: Samples) -> None:
        self._decoder.process_raw(to_int16(block).tobytes())

    def so_far(self) -> str:
        return str(self._decoder.hyp().hypstr) if self._decoder.hyp() else ""

    def finish(self) -> str:
        self._decoder.end_utt()
        return self.so_far()
