description: A talker across the room, 18 dB under the caller
steps:
  - room_talker: {snr_db: 18}
