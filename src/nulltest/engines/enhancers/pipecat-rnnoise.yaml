id: pipecat:rnnoise
label: RNNoise in Pipecat
adapter: nulltest.engines.enhancers.pipecat_rnnoise:RNNoiseFilter
license: BSD-2-Clause, round RNNoise's BSD-3-Clause
trained_on: OpenSLR speech corpora, Hi-Fi TTS among them, and DEMAND and other noise (presumed, as its maker lists them)
caveat: >-
  Pipecat's filter with its defaults and its own resampler, fed 20 ms of 16-bit audio at 16 kHz. It declares
  no delay, so its latency is the measured one.
remedy: "Run: pip install 'nulltest[pipecat,rnnoise]'"
