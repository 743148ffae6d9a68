description: A ringing tone in the caller's silences, as loud as the caller
steps:
  - ringback: {snr_db: 0}
