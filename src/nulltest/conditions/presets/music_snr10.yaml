description: Music, 10 dB under the caller
steps:
  - music: {snr_db: 10}
