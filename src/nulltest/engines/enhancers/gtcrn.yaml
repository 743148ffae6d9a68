id: gtcrn
label: GTCRN
adapter: onnx
weights: pinned:models/gtcrn/gtcrn_simple.onnx
settings:
  sample_rate: 16000
  hop: 256
  window: sqrt_hann
license: MIT
trained_on: DNS Challenge 3
caveat: The authors' streaming export, started from silence; their own script mirrors the first frame instead.
