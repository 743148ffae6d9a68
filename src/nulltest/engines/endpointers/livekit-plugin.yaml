id: livekit:plugin
label: LiveKit's Silero plugin
base: livekit
smoothing: 0.35
silence_ms: 550
