// Plays a stretch of a call from the pieces that the page has of it, and decodes each only when it is due.

const CALLS = JSON.parse(byId("data").textContent);
const PARTIES = ["caller", "agent"];
const MOST_DECODED = 12; // A minute of sound is 4 MB once it is decoded.
const LEAD_SECONDS = 0.04;
const CANNOT_DECODE = "This browser could not decode the audio, which is Ogg Opus.";
const decoded = new Map();

function soundOf(name) {
  const sound = decoded.get(name) ?? decode(name, CALLS.rate);
  decoded.delete(name);
  decoded.set(name, sound);
  if (decoded.size > MOST_DECODED) decoded.delete(decoded.keys().next().value);
  return sound;
}

// The pieces that run on without a gap from `from`, as far as `to`.
function piecesFrom(call, from, to) {
  const pieces = [];
  for (const piece of call.pieces) {
    const reached = pieces.at(-1)?.end ?? from;
    if (piece.start <= reached && reached < piece.end && reached < to) pieces.push(piece);
  }
  return pieces;
}

// What is played for a moment: the seconds around it too, and only the start of a long one.
function around(call, start, end) {
  const last = Math.min(end, start + CALLS.longestPlay) + CALLS.context;
  return [Math.max(start - CALLS.context, 0), Math.min(last, call.seconds)];
}

function hasSound(call, from, to) {
  return piecesFrom(call, from, to).at(-1)?.end >= to;
}

class CallPlayer {
  static #context;
  static #active; // Only one plays at a time.
  #onFrame;
  #onFailure;
  #heard = { caller: true, agent: true };
  #run = null;
  #position = 0;

  constructor(onFrame, onFailure) {
    [this.#onFrame, this.#onFailure] = [onFrame, onFailure];
  }

  get playing() {
    return this.#run !== null;
  }

  get position() {
    const run = this.#run;
    return run?.origin === undefined ? this.#position : clamp(CallPlayer.#context.currentTime - run.origin, run.from, run.to);
  }

  seek(seconds) {
    this.stop();
    this.#position = seconds;
    this.#onFrame();
  }

  hear(party, isHeard) {
    this.#heard[party] = isHeard;
    if (this.#run) this.#run.volumes[party].gain.value = this.#level(this.#run.call, party);
  }

  // Whether the page has any sound there.
  play(call, from, to) {
    CallPlayer.#active?.stop();
    this.seek(from);
    const pieces = piecesFrom(call, from, to);
    if (!pieces.length) return false;
    const context = (CallPlayer.#context ??= new AudioContext());
    context.resume();
    const run = { call, from, to: Math.min(to, pieces.at(-1).end), volumes: {}, sources: [] };
    for (const party of PARTIES) {
      run.volumes[party] = new GainNode(context, { gain: this.#level(call, party) });
      run.volumes[party].connect(context.destination);
    }
    [CallPlayer.#active, this.#run] = [this, run];
    this.#schedule(run, pieces).catch(() => {
      this.stop();
      this.#onFailure(CANNOT_DECODE);
    });
    this.#follow(run);
    return true;
  }

  stop() {
    const run = this.#run;
    if (!run) return;
    this.#position = this.position;
    this.#run = null;
    for (const source of run.sources) source.stop();
    for (const party of PARTIES) run.volumes[party].disconnect();
    this.#onFrame();
  }

  // One gain for a party's whole call, so that a faint voice is faint beside the caller's. Both at once cannot clip much.
  #level(call, party) {
    return this.#heard[party] ? 0.6 / call[`${party}Peak`] : 0;
  }

  async #schedule(run, pieces) {
    const context = CallPlayer.#context;
    let earlierEnds = null;
    // The first piece may have only an instant left, and then the second must be ready.
    if (pieces[1] && pieces[0].end - run.from < 1) await Promise.all(PARTIES.map((party) => pieces[1][party] && soundOf(pieces[1][party])));
    for (const piece of pieces) {
      const parties = PARTIES.filter((party) => piece[party]);
      const buffers = await Promise.all(parties.map((party) => soundOf(piece[party])));
      if (this.#run !== run) return;
      run.origin ??= context.currentTime + LEAD_SECONDS - run.from;
      const start = Math.max(piece.start, run.from), seconds = Math.min(piece.end, run.to) - start;
      const sources = parties.map((party, index) => {
        const source = new AudioBufferSourceNode(context, { buffer: buffers[index] });
        source.connect(run.volumes[party]);
        source.start(run.origin + start, start - piece.start, seconds);
        return source;
      });
      run.sources = [...run.sources.slice(-PARTIES.length), ...sources];
      const ends = new Promise((resolve) => (sources[0].onended = resolve));
      await earlierEnds; // So it is always one piece ahead.
      earlierEnds = ends;
    }
    await earlierEnds;
    if (this.#run === run) this.seek(run.to);
  }

  #follow(run) {
    if (this.#run !== run) return;
    this.#onFrame();
    requestAnimationFrame(() => this.#follow(run));
  }
}
