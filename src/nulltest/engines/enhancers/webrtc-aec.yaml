id: webrtc-aec
label: WebRTC echo canceller
adapter: nulltest.engines.enhancers.webrtc:Canceller
settings:
  noise_suppression: false
license: BSD-3-Clause, in an Apache-2.0 package
caveat: >-
  LiveKit's build of AEC3, on 16-bit audio. It learns the room anew in each clip. Its high-pass filter shifts
  the phase, so SI-SDR and the residual mislead.
remedy: "Run: pip install 'nulltest[livekit]'"
