description: A talker across the room, 12 dB under the caller
steps:
  - room_talker: {snr_db: 12}
