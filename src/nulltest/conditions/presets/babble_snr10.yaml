description: Six other talkers at 10 dB SNR
steps:
  - caller_level
  - babble: {snr_db: 10, talkers: 6}
