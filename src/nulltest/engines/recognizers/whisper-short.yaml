id: whisper-short:base.en
label: Whisper base.en (15 s window)
adapter: nulltest.engines.recognizers.whisper_short:ShortWhisper
weights: whisper:base.en
settings:
  window_s: 15
english_only: true
license: MIT (faster-whisper); Apache-2.0 (weights)
caveat: >-
  For screening. Whisper was trained on windows of 30 s, so this is another recognizer, with other transcripts:
  confirm a choice with the one that you deploy. A clip over 13 s gets the full window.
