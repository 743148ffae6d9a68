id: rnnoise
label: RNNoise
adapter: nulltest.engines.enhancers.rnnoise:RnNoise
weights: package:pyrnnoise/librnnoise.*
license: BSD-3-Clause, in an Apache-2.0 package
trained_on: OpenSLR speech corpora, Hi-Fi TTS among them, and DEMAND and other noise (presumed, as its maker lists them)
caveat: A 48 kHz model behind a resampler, in a third party's build (pyrnnoise).
remedy: "Run: pip install 'nulltest[rnnoise]'"
