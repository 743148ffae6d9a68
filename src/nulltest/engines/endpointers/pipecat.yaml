id: pipecat
label: Pipecat with Smart Turn
base: pipecat:vad
turn_model: smart-turn
turn_silence_ms: 0
max_turn_silence_ms: 3200  # Three seconds after its VAD stops.
