description: Six other talkers, together 10 dB under the caller
steps:
  - caller_level
  - babble: {snr_db: 10, talkers: 6}
