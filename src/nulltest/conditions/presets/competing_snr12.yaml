description: One other talker, 12 dB under the caller
steps:
  - competing: {snr_db: 12}
