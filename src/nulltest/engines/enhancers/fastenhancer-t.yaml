id: fastenhancer-t
label: FastEnhancer-T
adapter: onnx
weights: pinned:models/fastenhancer/fastenhancer_t.onnx
settings:
  sample_rate: 16000
  fft_size: 512
license: MIT
trained_on: VoiceBank-DEMAND
caveat: >-
  These weights travel badly beyond their training set. The maker's DNS weights are a different model and
  may score otherwise.
findings:
  gain: It turns quiet speech far down.
