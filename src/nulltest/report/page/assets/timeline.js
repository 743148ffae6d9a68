// The timeline's controls and keys, and the figures that lead to it.

const MOST_LANES = 4; // With more set-ups, the enhancer and the endpointer are chosen, and each detector has a lane.
const LEAST_VIEW_SECONDS = 4, PIXELS_A_SECOND = 25, STEP_SECONDS = 2;
const SETUPS = CALLS.counts.filter((each, at, all) => all.findIndex((other) => matches(each, other, SETUP_PARTS)) === at);
const CHOSEN_PARTS = SETUPS.length > MOST_LANES ? VARYING_PARTS.filter((part) => part !== "vad") : [];
const NO_SOUND = "The page has no sound here. It is left out where the lanes are pale.";
const shown = { call: DRAWN[0], view: null, selection: null, moments: [], current: null, offered: [] };
const callPlayer = new CallPlayer(movePlayhead, say);

function say(...parts) {
  byId("said").replaceChildren(...parts);
}

function isShown(setup) {
  return CHOSEN_PARTS.every((part) => setup[part] === byId(`choose-${part}`).value);
}

function look(middle, seconds = shown.view.to - shown.view.from) {
  const length = Math.min(Math.max(seconds, LEAST_VIEW_SECONDS), shown.call.seconds);
  const from = clamp(middle - length / 2, 0, shown.call.seconds - length);
  shown.view = { from, to: from + length };
  draw();
}

function usualSeconds() {
  return Math.max(byId("lanes").clientWidth / PIXELS_A_SECOND, CALLS.longestPlay + 2 * CALLS.context);
}

function draw() {
  const { call, view, selection, current } = shown, pixels = byId("lanes").clientWidth;
  const lanes = call.drawing.lanes.filter(isShown), named = VARYING_PARTS.filter((part) => !CHOSEN_PARTS.includes(part));
  const flags = (lane) => flagsOf(markedIn(call, lane, selection), view, pixels, current, chooseMoment);
  byId("lanes").replaceChildren(
    ...partyLanes(call, view),
    ...lanes.map((lane) => setupLane(call, lane, view, setupName(lane, named), flags(lane))),
    axisOf(view, pixels),
  );
  byId("whole").replaceChildren(...overviewOf(call, lanes, selection));
  const cover = (box, within, from, to) =>
    Object.assign(box.style, { left: percentOf(within, from), right: `calc(100% - ${percentOf(within, to)})` });
  cover(byId("window"), { from: 0, to: call.seconds }, view.from, view.to);
  byId("highlight").hidden = current?.call !== call || !inView(view, [current.start, current.end]);
  if (current) cover(byId("highlight"), view, current.start, current.end);
  byId("choose-call").value = DRAWN.indexOf(call);
  placePlayhead();
}

function placePlayhead() {
  const { position, playing } = callPlayer;
  byId("playhead").hidden = !inView(shown.view, [position, position]);
  byId("playhead").style.left = percentOf(shown.view, position);
  byId("play-call").textContent = playing ? "Pause" : "Play on";
  byId("call-clock").textContent = `${clock(position)} of ${clock(shown.call.seconds)}`;
}

// The view turns like a page when the sound runs out of it.
function movePlayhead() {
  const { from, to } = shown.view, { position, playing } = callPlayer;
  if (playing && position > to + 0.01) look(position + 0.45 * (to - from));
  else placePlayhead();
}

function playOn(from) {
  if (!inView(shown.view, [from, from])) look(from);
  if (!callPlayer.play(shown.call, from, Infinity)) say(NO_SOUND);
}

function playOrPause() {
  if (callPlayer.playing) callPlayer.stop();
  else playOn(callPlayer.position < shown.call.seconds ? callPlayer.position : 0);
}

function goTo(seconds) {
  const place = clamp(seconds, 0, shown.call.seconds);
  if (callPlayer.playing) playOn(place);
  else callPlayer.seek(place);
  if (!inView(shown.view, [place, place])) look(place);
}

// The menu has each kind of moment under each set-up on show, and the figure that was chosen.
function offer() {
  const kinds = Object.keys(CALLS.kinds), title = titleOf(shown.selection);
  const usual = SETUPS.filter(isShown).flatMap((setup) => kinds.map((kind) => selectionOf(kind, setup))).filter(countOf);
  shown.offered = usual.some((each) => titleOf(each) === title) ? usual : [shown.selection, ...usual];
  const option = (each, index) => new Option(`${titleOf(each)} (${countOf(each)})`, index, false, titleOf(each) === title);
  byId("choose-moments").replaceChildren(...shown.offered.map(option));
}

function select(selection) {
  Object.assign(shown, { selection, moments: momentsOf(selection), current: null });
}

function show(moment, plays) {
  callPlayer.stop();
  shown.current = moment;
  const setup = moment?.lane ?? shown.selection;
  for (const part of CHOSEN_PARTS) if (setup[part]) byId(`choose-${part}`).value = setup[part];
  offer();
  const { moments, selection } = shown, place = moments.findIndex((each) => isSame(each, moment));
  const more = countOf(selection) - moments.length, order = isTimed(selection) ? ", longest first" : "";
  byId("place").textContent =
    (place < 0 ? counted(moments.length, "moment") : `${place + 1} of ${moments.length}${order}`) +
    (more ? `; ${more.toLocaleString("en")} more did not fit on this page` : "");
  for (const id of ["previous", "next"]) byId(id).disabled = !moments.length;
  byId("replay").disabled = !moment;
  if (!moment) {
    say(more ? "None of these moments fit on this page." : "There are no such moments in these calls.");
    return draw();
  }
  const { call, lane, start, end } = moment, kind = kindShown(moment), [from, to] = around(call, start, end);
  const when = ` at ${clock(start)} for ${(end - start).toFixed(1)} s, with ${setupName(lane)}. `;
  const caveat = kind === CALLS.kinds[moment.kind] ? "" : " No turn opened for it, so the figures count it as missed.";
  say(make("b", { className: kind.tone }, kind.word), when, kind.about, caveat);
  shown.call = call;
  look((from + to) / 2, usualSeconds());
  if (!plays) callPlayer.seek(from);
  else if (!callPlayer.play(call, from, to)) byId("said").append(` ${NO_SOUND}`);
}

function showFirst(selection, plays) {
  select(selection);
  show(shown.moments[0] ?? null, plays);
}

function chooseMoment(moment) {
  if (!shown.moments.some((each) => isSame(each, moment))) select(selectionOf(moment.kind, moment.lane));
  show(moment, true);
  byId("stage").focus({ preventScroll: true });
}

// With no current moment, it goes on from the call on show.
function step(by) {
  const { moments, current, call } = shown, place = moments.findIndex((each) => isSame(each, current));
  const next = place < 0 ? Math.max(moments.findIndex((each) => each.call === call), 0) : place + by;
  if (moments.length) show(moments.at(next % moments.length), true);
}

function showCall(call) {
  callPlayer.stop();
  shown.call = call;
  const first = shown.moments.find((moment) => moment.call === call) ?? null;
  show(first, false);
  if (first) return;
  say("Choose a flag to hear its moment, or any place in the lanes to play from there.");
  look(0, usualSeconds());
  callPlayer.seek(0);
}

function zoom(factor) {
  const { from, to } = shown.view, { position } = callPlayer;
  look(inView(shown.view, [position, position]) ? position : (from + to) / 2, factor * (to - from));
}

// A figure opens the timeline above the page, so that the reader keeps their place.
function openFigure(event) {
  event.preventDefault();
  const home = byId("viewer-home");
  home.style.height = `${home.offsetHeight}px`;
  byId("figure").append(byId("viewer"));
  byId("figure").showModal();
  showFirst(JSON.parse(event.currentTarget.dataset.moments), true);
  byId("stage").focus({ preventScroll: true });
}

function closeFigure() {
  if (byId("figure").open) return; // The event comes late, and another figure may be open by then.
  callPlayer.stop();
  byId("viewer-home").append(byId("viewer"));
  byId("viewer-home").style.height = "";
  draw();
}

function secondsAt(event, { from, to }) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  return from + ((to - from) * (event.clientX - left)) / width;
}

const TIMELINE_KEYS = {
  n: () => step(1), p: () => step(-1), r: () => shown.current && show(shown.current, true), " ": playOrPause,
  "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2),
  arrowleft: () => goTo(callPlayer.position - STEP_SECONDS), arrowright: () => goTo(callPlayer.position + STEP_SECONDS),
};

// With labels, the first set-up's commonest fault. Without, the answer's first figure, or else any that has moments.
function firstSelection() {
  const kinds = Object.keys(CALLS.kinds);
  const faults = kinds
    .filter((kind) => CALLS.kinds[kind].tone === "fault" && CALLS.kinds[kind].isAlwaysMarked)
    .map((kind) => selectionOf(kind, SETUPS[0]))
    .sort((one, other) => countOf(other) - countOf(one));
  const inAnswer = [...document.querySelectorAll("header .audible")].map((link) => JSON.parse(link.dataset.moments));
  const others = kinds.flatMap((kind) => SETUPS.map((setup) => selectionOf(kind, setup)));
  return [...faults, ...inAnswer, ...others].find((each) => momentsOf(each).length) ?? others[0];
}

function startTimeline() {
  const callName = (call) => [call.id, conditionName(call.condition)].filter(Boolean).join(", ");
  byId("choose-call").append(...DRAWN.map((call, index) => new Option(callName(call), index)));
  byId("choose-call").onchange = (event) => showCall(DRAWN[event.target.value]);
  byId("choose-moments").onchange = (event) => showFirst(shown.offered[event.target.value], false);
  for (const part of CHOSEN_PARTS) {
    const menu = byId(`choose-${part}`);
    menu.parentElement.hidden = false;
    menu.append(...idsOf(part).map((id) => new Option(CALLS.labels[part][id], id)));
    // The view stays, so that the same seconds can be compared under two set-ups.
    menu.onchange = () => {
      select({ ...shown.selection, [part]: menu.value });
      show(null, false);
      say();
    };
  }
  for (const party of PARTIES) byId(`hear-${party}`).onchange = (event) => callPlayer.hear(party, event.target.checked);
  byId("hear-agent").parentElement.hidden = !DRAWN.some((call) => call.drawing.agent);
  const buttons = { previous: "p", next: "n", replay: "r", "play-call": " ", "zoom-in": "+", "zoom-out": "-" };
  for (const [id, key] of Object.entries(buttons)) byId(id).onclick = TIMELINE_KEYS[key];
  byId("viewer").onkeydown = (event) => {
    const action = TIMELINE_KEYS[event.key.toLowerCase()];
    const isTheirs = event.target.matches(event.key === " " ? "button, input, select" : "select");
    if (!action || isTheirs || isShortcut(event)) return;
    event.preventDefault();
    action();
  };
  byId("stage").onclick = (event) => event.target.closest(".flag") || playOn(secondsAt(event, shown.view));
  byId("overview").onclick = (event) => {
    const seconds = secondsAt(event, { from: 0, to: shown.call.seconds });
    look(seconds);
    goTo(seconds);
  };
  for (const link of document.querySelectorAll(".audible")) link.onclick = openFigure;
  byId("close-figure").onclick = () => byId("figure").close();
  byId("figure").onclose = closeFigure;
  shown.view = { from: 0, to: Math.min(usualSeconds(), shown.call.seconds) };
  showFirst(firstSelection(), false);
  new ResizeObserver(() => byId("lanes").clientWidth && draw()).observe(byId("overview"));
}

if (DRAWN.length) startTimeline();
