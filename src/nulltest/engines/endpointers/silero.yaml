id: silero
label: Silero's iterator
rules: silero
threshold: 0.5
start_ms: 0
silence_ms: 100
prefix_ms: 30
