description: Keypad tones in the caller's silences, as loud as the caller
steps:
  - keypad: {snr_db: 0}
