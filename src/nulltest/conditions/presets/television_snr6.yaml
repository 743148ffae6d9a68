description: A television across the room, 6 dB under the caller
steps:
  - television: {snr_db: 6}
