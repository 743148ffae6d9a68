description: A talker across the room, 6 dB under the caller
steps:
  - room_talker: {snr_db: 6}
