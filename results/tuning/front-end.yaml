# Load it with nulltest.live.FrontEnd.from_file. Paths start at this file's folder.
format: 1
recognizer_backend: fastenhancer-s@0.5
detector_backend: raw
vad: silero
endpointer:
  rules: livekit
  threshold: 0.3
  min_volume: 0.0
  start_ms: 50
  silence_ms: 900
  resets_silero: false
  turn_silence_ms: 0
  barge_in_ms: 0
  prefix_ms: 500
