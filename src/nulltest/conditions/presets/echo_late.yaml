description: The agent's echo, 400 ms late through a distorting loudspeaker, 10 dB under the caller
steps:
  - caller_level
  - echo: {ser_db: 10, delay_ms: 400, drive: 4}
