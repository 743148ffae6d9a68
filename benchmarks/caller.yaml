# Silero, TEN, an enhancer before Silero, and `caller`, on real calls with simulated backgrounds.
#   nulltest turns benchmarks/caller.yaml --out out/caller
#   python benchmarks/caller_targets.py out/caller
corpus: harper-valley
conditions:
  - clean
  - caller_drops_12db
  - competing_snr12
  - room_talker_snr12
  - babble_snr10
  - competing_snr6
  - room_talker_snr6
  - babble_snr5
vad: ["silero:8k", ten, caller]
backends: [fastenhancer-t]
endpointers: [livekit]
stt: moonshine
