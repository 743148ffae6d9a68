id: fastenhancer-b
label: FastEnhancer-B
adapter: onnx
weights: pinned:models/fastenhancer/fastenhancer_b.onnx
settings:
  sample_rate: 16000
  fft_size: 512
license: MIT
trained_on: VoiceBank-DEMAND (presumed, as it was published with the T and S weights)
caveat: >-
  These weights travel badly beyond their training set. The maker's DNS weights are a different model and
  may score otherwise.
findings:
  gain: It turns quiet speech far down.
