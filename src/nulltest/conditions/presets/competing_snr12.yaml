description: One other talker, 12 dB under the caller
steps:
  - caller_level
  - competing: {snr_db: 12}
