description: The agent talks on over the start of the caller's turns, with its echo 10 dB under the caller
steps:
  - barge_in: {overlap_ms: 2000}
  - echo: {ser_db: 10, delay_ms: 120, drive: 2}
