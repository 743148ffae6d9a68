description: One other talker, 6 dB under the caller
steps:
  - caller_level
  - competing: {snr_db: 6}
