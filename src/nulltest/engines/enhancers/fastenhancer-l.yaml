id: fastenhancer-l
label: FastEnhancer-L
adapter: onnx
weights: pinned:models/fastenhancer/fastenhancer_l.onnx
settings:
  sample_rate: 16000
  fft_size: 512
license: MIT
trained_on: VoiceBank-DEMAND, in the release that the remedy names
caveat: It shares the adapter of the other sizes, but has never been run here.
remedy: >-
  No weights are pinned for this size. Download
  https://github.com/aask1357/fastenhancer/releases/download/onnx-vd-v1.0.0/fastenhancer_l.onnx
  and give --backend fastenhancer-l:fastenhancer_l.onnx
