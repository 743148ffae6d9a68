description: A television across the room, 12 dB under the caller
steps:
  - television: {snr_db: 12}
