// Plays all of a clip's tracks at once, with all but one muted, so that a switch loses no sample.

const FADE_SECONDS = 0.004;

function largest(arrays, measure = (value) => value) {
  return Math.max(...arrays.map((array) => array.reduce((most, value) => Math.max(most, measure(value)), -Infinity)));
}

class Player {
  static #context;
  #buffers;
  #seconds;
  #level;
  #onEnd;
  #voices = [];
  #offset = 0;
  #startedAt = 0;
  #track = 0;

  constructor(buffers, seconds, onEnd) {
    [this.#buffers, this.#seconds, this.#onEnd] = [buffers, seconds, onEnd];
    // One gain for every track, so that their levels compare and none clips.
    this.#level = 1 / Math.max(1, largest(buffers.map((buffer) => buffer.getChannelData(0)), Math.abs));
  }

  get playing() {
    return this.#voices.length > 0;
  }

  get position() {
    const played = this.playing ? Math.max(0, Player.#context.currentTime - this.#startedAt) : 0;
    return Math.min(this.#offset + played, this.#seconds);
  }

  play() {
    const context = (Player.#context ??= new AudioContext());
    context.resume();
    if (this.#offset >= this.#seconds) this.#offset = 0;
    this.#startedAt = context.currentTime + 0.03;
    this.#voices = this.#buffers.map((buffer, track) => {
      const source = new AudioBufferSourceNode(context, { buffer });
      const volume = new GainNode(context, { gain: track === this.#track ? this.#level : 0 });
      source.connect(volume).connect(context.destination);
      source.start(this.#startedAt, this.#offset);
      return { source, volume };
    });
    this.#voices[0].source.onended = () => {
      this.pause();
      this.#offset = 0;
      this.#onEnd();
    };
  }

  pause() {
    this.#offset = this.position;
    for (const { source } of this.#voices.splice(0)) {
      source.onended = null;
      source.stop();
    }
  }

  seek(seconds) {
    const wasPlaying = this.playing;
    this.pause();
    this.#offset = Math.min(Math.max(seconds, 0), this.#seconds);
    if (wasPlaying && this.#offset < this.#seconds) this.play();
  }

  choose(track) {
    this.#track = track;
    this.#voices.forEach(({ volume }, own) => {
      volume.gain.setTargetAtTime(own === track ? this.#level : 0, Player.#context.currentTime, FADE_SECONDS);
    });
  }
}
