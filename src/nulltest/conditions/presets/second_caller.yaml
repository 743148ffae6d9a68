description: Someone else takes the phone in mid-call (the caller's words in a changed voice, 6 dB quieter)
steps:
  - second_caller: {db: -6, after: 0.5}
