description: The caller gets 12 dB quieter in mid-call
steps:
  - caller_drops: {db: 12, after: 0.5}
