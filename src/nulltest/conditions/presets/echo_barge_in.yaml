description: Echo 10 dB under the caller. In two-channel calls, the agent also talks on into the caller's turns
steps:
  - barge_in: {overlap_ms: 2000}
  - echo: {ser_db: 10, delay_ms: 120, drive: 2}
