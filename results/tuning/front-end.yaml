# Load it with nulltest.live.FrontEnd.from_file. Paths start at this file's folder.
format: 1
recognizer_backend: raw
detector_backend: raw
vad: caller
endpointer:
  rules: livekit
  threshold: 0.9
  min_volume: 0
  start_ms: 50
  silence_ms: 250
  resets_silero: false
  turn_silence_ms: 1000
  barge_in_ms: 500
  prefix_ms: 500
