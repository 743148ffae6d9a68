# The built-in recognizers by id, in the order that `nulltest engines` lists them.
# An entry has the keys of a user's own YAML file, which docs/own-engine.md explains.

faster-whisper:base.en:
  label: Whisper base.en
  adapter: nulltest.engines.recognizers.whisper:Whisper
  weights: whisper:base.en
  english_only: true
  license: MIT (faster-whisper); Apache-2.0 (weights)
  caveat: >-
    int8 and greedy unless its settings say otherwise. It has no temperature fallback, so a repetition loop counts
    in full. Another kind of CPU can give other transcripts.

faster-whisper:base:
  label: Whisper base
  adapter: nulltest.engines.recognizers.whisper:Whisper
  weights: whisper:base
  license: MIT (faster-whisper); Apache-2.0 (weights)
  caveat: >-
    int8 and greedy unless its settings say otherwise. It has no temperature fallback, so a repetition loop counts
    in full. Another kind of CPU can give other transcripts.

assemblyai:
  label: AssemblyAI
  adapter: nulltest.engines.recognizers.hosted.assemblyai:AssemblyAI
  service: AssemblyAI
  settings:
    model: universal-3-5-pro
  license: The service's terms, which may limit publishing results
  caveat: >-
    A request cannot opt out of training; see your account.
    A hosted model can change under one name. This adapter has met only test servers, not the real service.

assemblyai-live:
  label: AssemblyAI, streaming
  adapter: nulltest.engines.recognizers.hosted.assemblyai_live:LiveAssemblyAI
  service: AssemblyAI
  settings:
    model: universal-streaming-english
  license: The service's terms, which may limit publishing results
  caveat: >-
    Training on your audio is a setting of the account.
    Each clip is one session, sent in real time, and its latency includes your network.
    This adapter has met only test servers, not the real service.

deepgram:
  label: Deepgram
  adapter: nulltest.engines.recognizers.hosted.deepgram:Deepgram
  service: Deepgram
  settings:
    model: nova-3
  license: The service's terms, which may limit publishing results
  caveat: >-
    Requests opt out of training (mip_opt_out), which may change the price.
    A hosted model can change under one name. This adapter has met only test servers, not the real service.

deepgram-live:
  label: Deepgram, streaming
  adapter: nulltest.engines.recognizers.hosted.deepgram_live:LiveDeepgram
  service: Deepgram
  settings:
    model: nova-3
  license: The service's terms, which may limit publishing results
  caveat: >-
    Requests opt out of training (mip_opt_out), which may change the price.
    Each clip is one session, sent in real time, and its latency includes your network.
    This adapter has met only test servers, not the real service.

moonshine:
  label: Moonshine base
  adapter: nulltest.engines.recognizers.moonshine.adapter:Moonshine
  weights: hub:onnx-community/moonshine-base-ONNX
  english_only: true
  license: MIT
  caveat: >-
    8-bit and greedy, and a loop is stopped at 10 tokens a second. Where Silero hears speech it must write a word,
    which its maker's package need not. Another kind of CPU can give other transcripts.

onnx-asr:nemo-parakeet-tdt-0.6b-v2:
  label: Parakeet TDT 0.6B v2
  adapter: nulltest.engines.recognizers.onnx_models:OnnxAsr
  weights: onnx-asr:nemo-parakeet-tdt-0.6b-v2
  settings:
    quantization: int8
  english_only: true
  license: MIT (onnx-asr); CC BY 4.0 (NVIDIA's weights)
  remedy: "onnx-asr is an extra. Run: pip install 'nulltest[onnx-asr]'"
  caveat: The ONNX export is by onnx-asr's author. This adapter was tested on a tiny stand-in model only.

onnx-asr:nemo-parakeet-tdt-0.6b-v3:
  label: Parakeet TDT 0.6B v3
  adapter: nulltest.engines.recognizers.onnx_models:OnnxAsr
  weights: onnx-asr:nemo-parakeet-tdt-0.6b-v3
  settings:
    quantization: int8
  license: MIT (onnx-asr); CC BY 4.0 (NVIDIA's weights)
  remedy: "onnx-asr is an extra. Run: pip install 'nulltest[onnx-asr]'"
  caveat: The ONNX export is by onnx-asr's author. This adapter was tested on a tiny stand-in model only.

openai:
  label: OpenAI-compatible
  adapter: nulltest.engines.recognizers.hosted.openai:OpenAI
  service: OpenAI
  settings:
    model: gpt-transcribe
  license: The service's terms, which may limit publishing results
  caveat: >-
    A clip that is too long for one request goes in pieces, cut at pauses.
    A hosted model can change under one name. This adapter has met only test servers, not the real service.

pocketsphinx:
  label: PocketSphinx
  adapter: nulltest.engines.recognizers.sphinx:Sphinx
  english_only: true
  license: BSD-2-Clause
  remedy: "PocketSphinx is an extra. Run: pip install 'nulltest[pocketsphinx]'"
  caveat: A classical recognizer with its package's wideband model. It is far less accurate than any in production.

pocketsphinx-live:
  label: PocketSphinx, streaming
  adapter: nulltest.engines.recognizers.sphinx_live:LiveSphinx
  english_only: true
  license: BSD-2-Clause
  remedy: "PocketSphinx is an extra. Run: pip install 'nulltest[pocketsphinx]'"
  caveat: A classical recognizer with only its first, streaming pass. It is far less accurate than any in production.

wav2vec2:
  label: wav2vec 2.0 base
  adapter: nulltest.engines.recognizers.wav2vec2:Wav2Vec2
  weights: hub:facebook/wav2vec2-base-960h
  english_only: true
  license: Apache-2.0
  trained_on: LibriSpeech's 960 training hours, which hold the interfering voices but not the standard corpus
  caveat: Greedy CTC with no language model, so it misspells but does not loop.
