// The map's keys, and the panel that a cell opens. Text only ever goes into text nodes.

const DATA = JSON.parse(byId("data").textContent);
let player = null;
let showing = null; // Stands for the clip on show, so that a late decode of another is dropped.
let frame = 0;

function openCell(cell) {
  byId("cell-title").textContent = cell.title;
  byId("facts").replaceChildren(...cell.facts.map((fact) => make("p", {}, fact)));
  if (cell.choice) byId("facts").append(make("p", { className: "note" }, cell.choice));
  const buttons = cell.clips.map((index) => {
    const clip = DATA.clips[index];
    const button = make("button", {}, `${clip.id}, ${clip.condition}: `, make("b", {}, clip.change));
    button.onclick = () => {
      for (const each of buttons) each.setAttribute("aria-pressed", each === button);
      showClip(clip);
    };
    return button;
  });
  byId("choices").replaceChildren(...buttons);
  byId("clip").hidden = !buttons.length;
  buttons[0]?.click();
  byId("cell").showModal();
}

function diffOf({ label, counts, words, leftOut }) {
  const line = make("p", {}, make("b", {}, `${label} `, make("small", {}, counts)));
  const space = DATA.unit === "word" ? " " : "";
  const gap = (count) => (count ? [make("small", {}, ` [${count} more] `)] : []);
  const marked = (tag, text) => (text ? [make(tag, {}, text), space] : []);
  if (words) {
    const parts = words.flatMap((part) =>
      typeof part === "string" ? [part, space] : [...marked("del", part[0]), ...marked("ins", part[1])],
    );
    line.append(make("span", { dir: "auto" }, ...gap(leftOut[0]), ...parts, ...gap(leftOut[1])));
  }
  return line;
}

function remarksOn({ audio, seconds, diffs }) {
  const remarks = [diffs.some((diff) => !diff.words) && "Where no words are shown, the folder keeps only their counts."];
  if (!audio) return [...remarks, "No audio was kept for this clip."];
  const scores = audio.trace && `the line is the score of ${audio.trace.label} from 0 to 1, with the threshold of 0.5 dashed`;
  const truth = audio.speech && `grey is labelled speech${audio.scored ? ", and stripes are time without labels" : ""}`;
  return [
    ...remarks,
    (scores || truth) && `Under a spectrogram, ${[scores, truth].filter(Boolean).join("; ")}.`,
    audio.unchanged && "The output equals the input bit for bit, so there is no residual.",
    audio.seconds < seconds &&
      `The clip lasts ${clock(seconds)}. This is ${clock(audio.start)} to ${clock(audio.start + audio.seconds)} of it, ` +
        "a guess at where the transcripts differ most.",
  ];
}

async function showClip(clip) {
  stop();
  const mine = (showing = {}), { audio } = clip;
  byId("diffs").replaceChildren(...clip.diffs.map(diffOf));
  byId("key").hidden = !clip.diffs.some((diff) => diff.words);
  // With no reference there is one diff, and the baseline may be the one that is wrong.
  byId("key").firstChild.textContent = clip.diffs[1] ? "said, but missed" : "heard in the baseline";
  byId("remarks").textContent = remarksOn(clip).filter(Boolean).join(" ");
  byId("player").hidden = !audio;
  byId("tracks").replaceChildren(...(audio?.tracks ?? []).map((track, index) => trackOf(audio, track, index)));
  if (!audio) return;
  Object.assign(byId("position"), { max: audio.seconds, value: 0 }).dataset.start = audio.start;
  refresh();
  const buffers = await Promise.all(audio.tracks.map((track) => decode(track.sound, DATA.rate))).catch(() => null);
  if (showing !== mine) return;
  if (!buffers) {
    byId("player").hidden = true;
    byId("remarks").textContent = "This browser could not decode the audio, which is Ogg Opus.";
    return;
  }
  const pictures = buffers.map((buffer) => spectrogram(buffer.getChannelData(0)));
  const topDb = Math.max(largest(pictures), -40);
  document.querySelectorAll(".spectrogram").forEach((canvas, index) => paintSpectrogram(canvas, pictures[index], topDb));
  player = new Player(buffers, audio.seconds, refresh);
  player.choose(radios().findIndex((radio) => radio.checked));
  refresh();
}

function trackOf(audio, track, index) {
  const radio = make("input", { type: "radio", name: "track", checked: !index, onchange: () => player?.choose(index) });
  const about = make("span", { className: "note" }, track.about ? ` ${track.about}` : "");
  const picture = make("div", { className: "picture" }, make("canvas", { className: "spectrogram" }));
  if (!track.about && (track.scores || audio.speech)) {
    const canvas = picture.appendChild(make("canvas", { className: "trace" }));
    paintTrace(canvas, audio, track.scores && bytesOf(track.scores));
  }
  picture.onclick = (event) => {
    const { left, width } = picture.getBoundingClientRect();
    radio.click();
    seek((audio.seconds * (event.clientX - left)) / width);
  };
  const label = make("label", {}, radio, `${index + 1}. `, make("b", {}, track.label), about);
  return make("div", { className: "track" }, label, picture);
}

function radios() {
  return [...byId("tracks").querySelectorAll("input")];
}

function seek(seconds) {
  player?.seek(seconds);
  refresh();
}

function stop() {
  player?.pause();
  player = showing = null;
}

function refresh() {
  const slider = byId("position"), position = player?.position ?? 0;
  slider.value = position;
  byId("play").disabled = slider.disabled = !player;
  byId("play").textContent = player?.playing ? "Pause" : "Play";
  byId("clock").textContent = clock(Number(slider.dataset.start) + position);
  byId("tracks").style.setProperty("--played", `${(100 * position) / slider.max}%`);
  cancelAnimationFrame(frame);
  if (player?.playing) frame = requestAnimationFrame(refresh);
}

for (const map of document.querySelectorAll(".map")) {
  for (const button of map.querySelectorAll("button")) button.onclick = () => openCell(DATA.cells[button.dataset.cell]);
}
byId("close").onclick = () => byId("cell").close();
byId("cell").onclose = () => byId("cell").open || stop();
byId("cell").onkeydown = (event) => {
  if (/^[1-9]$/.test(event.key) && !isShortcut(event)) radios()[event.key - 1]?.click();
};
byId("play").onclick = () => {
  if (player.playing) player.pause();
  else player.play();
  refresh();
};
byId("position").oninput = (event) => seek(event.target.valueAsNumber);
