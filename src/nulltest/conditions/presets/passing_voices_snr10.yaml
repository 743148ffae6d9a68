description: Voices that come and go, 10 dB under the caller while they speak
steps:
  - passing_voices: {snr_db: 10, talk_s: 4, gap_s: 6}
