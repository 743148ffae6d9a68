description: One other talker, 6 dB under the caller
steps:
  - competing: {snr_db: 6}
