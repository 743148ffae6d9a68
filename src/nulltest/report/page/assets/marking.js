// Asks about the sample's moments one by one. It reads no lane and no label, so it cannot show who heard what.

const QUESTIONS = CALLS.questions;
const REFERENCE = "The main voice, elsewhere in the same call.";
const NO_REFERENCE = "No voice stands out elsewhere in this call.";
const marks = new Marks(CALLS.marks);
const markPlayer = new CallPlayer(moveMarkPlayhead, (reason) => (byId("mark-said").textContent = reason));
const asked = { place: 0, question: null, call: null, view: null };
let savedText = null;

// Past the last one if all have marks.
function firstUnmarked() {
  const place = QUESTIONS.findIndex((question) => !marks.get(question.id));
  return place < 0 ? QUESTIONS.length : place;
}

function moveMarkPlayhead() {
  const { view, question } = asked, { position, playing } = markPlayer;
  if (!question) return;
  byId("mark-playhead").hidden = !playing || !inView(view, [position, position]);
  byId("mark-playhead").style.left = percentOf(view, position);
  byId("mark-stretch").classList.toggle("sounding", playing && position >= question.start && position <= question.end);
}

async function drawQuestion() {
  const { call, view, question } = asked, pieces = piecesFrom(call, view.from, view.to);
  byId("mark-wave").replaceChildren();
  Object.assign(byId("mark-stretch").style, {
    left: percentOf(view, question.start), right: `calc(100% - ${percentOf(view, question.end)})`,
  });
  const buffers = await Promise.all(pieces.map((piece) => soundOf(piece.caller))).catch(() => []);
  if (asked.question !== question || !buffers.length) return;
  const parts = buffers.map((buffer, at) => highest(buffer.getChannelData(0), 1 / CALLS.rate, view, call.callerPeak, pieces[at].start));
  const levels = parts[0].map((_, column) => Math.max(...parts.map((part) => part[column])) ** (2 / 3));
  byId("mark-wave").replaceChildren(plot("party", { wave: wavePath(levels) }));
}

function hearQuestion(from, to, said = "") {
  byId("mark-said").textContent = said;
  markPlayer.play(asked.call, from, to);
}

// No moment can be passed over, or the marked ones would be no fair sample.
function ask(place) {
  markPlayer.stop();
  asked.place = clamp(place, 0, firstUnmarked());
  const question = (asked.question = QUESTIONS[asked.place] ?? null), focused = document.activeElement;
  byId("question").hidden = !question;
  byId("all-marked").hidden = Boolean(question);
  byId("mark-title").textContent = question ? `Moment ${asked.place + 1}` : "All marked";
  byId("mark-back").disabled = asked.place === 0;
  byId("mark-forward").disabled = asked.place === firstUnmarked();
  byId("mark-reference").disabled = !question?.reference;
  if (focused.disabled || !question) byId("mark-title").focus();
  showProgress();
  if (!question) return;
  asked.call = CALLS.calls[question.call];
  const [from, to] = around(asked.call, question.start, question.end);
  asked.view = { from, to };
  for (const button of byId("answers").children) button.setAttribute("aria-pressed", button.value === marks.get(question.id));
  drawQuestion();
  hearQuestion(from, to, question.reference ? "" : NO_REFERENCE);
}

function mark(word) {
  marks.add([[asked.question.id, word]]);
  ask(asked.place + 1);
}

function showProgress() {
  const unsure = marks.count("cannot tell"), told = marks.size - unsure, left = QUESTIONS.length - firstUnmarked();
  let outlook = `About ${CALLS.enough} are enough for a large difference.`;
  if (!left) outlook = "That is all that this page has.";
  else if (told >= CALLS.enough) outlook = "That is enough for a large difference. More marks can settle a smaller one.";
  else if (QUESTIONS.length <= CALLS.enough) outlook = `This page has ${QUESTIONS.length}.`;
  const all = (name) => document.querySelectorAll(`.${name}`), isSaved = savedText === marks.toFile();
  for (const line of all("marked")) line.textContent = `${marks.size} marked${unsure ? `, ${unsure} as "cannot tell"` : ""}. ${outlook}`;
  Object.assign(byId("mark-progress"), { max: Math.max(Math.min(CALLS.enough, told + left), 1), value: told });
  for (const button of all("save-marks")) button.disabled = !marks.size;
  for (const step of all("saved")) step.hidden = !isSaved;
  for (const warning of all("not-kept")) warning.hidden = marks.isKept;
  const invitation = left ? "Go on marking" : "Review the marks";
  for (const button of all("start-marking")) button.textContent = marks.size ? invitation : "Start marking";
}

function saveMarks() {
  savedText = marks.toFile();
  const link = make("a", { download: CALLS.marksFile, href: URL.createObjectURL(new Blob([savedText], { type: "application/json" })) });
  link.click();
  showProgress();
  if (byId("marking").open) byId("marking").querySelector(".saved").scrollIntoView({ block: "nearest" });
}

async function loadMarks(input) {
  const [file] = input.files;
  if (!file) return;
  byId("loaded").textContent = await marks.load(file).then(
    (count) => `Loaded ${counted(count, "mark")} from ${file.name}.`,
    (refusal) => `${file.name} ${refusal.message}`,
  );
  input.value = ""; // So that the same file can be chosen again.
  showProgress();
}

markPlayer.hear("agent", false);
byId("mark-agent").onchange = (event) => markPlayer.hear("agent", event.target.checked);
byId("mark-agent").parentElement.hidden = !CALLS.calls.some((call) => call.pieces.some((piece) => piece.agent));
byId("mark-replay").onclick = () => hearQuestion(asked.view.from, asked.view.to);
byId("mark-only").onclick = () => hearQuestion(asked.question.start, asked.question.end);
byId("mark-reference").onclick = () => hearQuestion(...asked.question.reference, REFERENCE);
byId("mark-back").onclick = () => ask(asked.place - 1);
byId("mark-forward").onclick = () => ask(asked.place + 1);
// The second click of a double click, like a key that is held down, would mark a moment unheard.
for (const button of byId("answers").children) button.onclick = (event) => event.detail > 1 || mark(button.value);
byId("marking").onkeydown = (event) => {
  if (isShortcut(event)) return;
  const controls = [...byId("marking").querySelectorAll("[aria-keyshortcuts]")];
  const control = controls.find((each) => each.getAttribute("aria-keyshortcuts").toLowerCase() === event.key.toLowerCase());
  if (control || (event.repeat && event.key === "Enter")) event.preventDefault();
  if (control?.offsetParent && !event.repeat) control.click();
};
for (const button of document.querySelectorAll(".start-marking")) {
  button.onclick = () => {
    byId("marking").showModal();
    ask(firstUnmarked() % QUESTIONS.length);
  };
}
byId("close-marking").onclick = () => byId("marking").close();
byId("marking").onclose = () => byId("marking").open || markPlayer.stop();
for (const button of document.querySelectorAll(".save-marks")) button.onclick = saveMarks;
byId("load-marks").onclick = () => byId("marks-file").click();
byId("marks-file").onchange = (event) => loadMarks(event.target);
addEventListener("beforeunload", (event) => {
  if (!marks.isKept && marks.size > Object.keys(CALLS.marks.marks).length && savedText !== marks.toFile()) event.preventDefault();
});
showProgress();
