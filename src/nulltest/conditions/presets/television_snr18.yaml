description: A television across the room, 18 dB under the caller
steps:
  - television: {snr_db: 18}
