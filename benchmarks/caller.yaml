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
  # The preset babble_snr5 is set against the whole clip's level, which on a call is under the caller's own.
  - name: six_voices_snr5
    description: Six other voices, 5 dB under the caller
    steps: [caller_level, babble: {snr_db: 5}]
vad: ["silero:8k", ten, caller]
backends: [fastenhancer-t]
endpointers: [livekit]
stt: moonshine
