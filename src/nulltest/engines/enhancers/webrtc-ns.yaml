id: webrtc-ns
label: WebRTC suppressor
adapter: nulltest.engines.enhancers.webrtc:Suppressor
license: BSD-3-Clause, in an Apache-2.0 package
caveat: LiveKit's build, on 16-bit audio. Its high-pass filter shifts the phase, so SI-SDR and the residual mislead.
findings:
  gain: It turns clean speech down at every level, by about as much as the audit allows.
remedy: "Run: pip install 'nulltest[livekit]'"
