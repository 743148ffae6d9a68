# Silero and `caller` on real calls with simulated echo, and with the other things that go wrong on calls.
#   nulltest turns benchmarks/caller_echo.yaml --out out/caller-echo
#   python benchmarks/caller_targets.py out/caller-echo
corpus: harper-valley
conditions:
  - clean
  - echo_ser0
  - echo_late
  - echo_barge_in
  - television_snr12
  - passing_voices_snr10
  - second_caller
  - music_snr10
  - noise_snr10
  - keypad
vad: ["silero:8k", caller]
endpointers: [livekit]
