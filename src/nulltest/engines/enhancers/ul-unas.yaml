id: ul-unas
label: UL-UNAS
adapter: onnx
weights: pinned:models/ulunas/ulunas_stream_simple.onnx
settings:
  sample_rate: 16000
  hop: 256
  window: hann
license: MIT
trained_on: DNS Challenge 3
caveat: The authors' streaming export, started from silence; their own script mirrors the first frame instead.
findings:
  gain: >-
    It mutes telephone speech that was resampled in floating point, as in six of the standard conditions, because
    the upper band is then empty. Faint hiss there prevents it.
