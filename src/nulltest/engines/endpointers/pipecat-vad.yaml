id: pipecat:vad
label: Pipecat
rules: pipecat
threshold: 0.7
min_volume: 0.6
start_ms: 200
silence_ms: 200
turn_silence_ms: 800  # Without a turn model, it waits 600 ms after its VAD stops.
prefix_ms: 800  # Its recognizers keep one second from before the start is called.
resets_silero: true
