// Draws a call: the whole of it as a strip, and a view of it with a lane for each party and each set-up.

const FLAG_ROWS = 2;
const LETTER_PIXELS = 7.2, LEAST_FLAG_PIXELS = 6; // A guess, to keep flags apart without measuring each.
const CROWDED_PIXELS = 30; // With less than this for each flag, words would only hide them.
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
const TICK_PIXELS = 70;

function silences(call) {
  const edges = [0, ...call.pieces.flatMap((piece) => [piece.start, piece.end]), call.seconds];
  return edges.flatMap((edge, index) => (index % 2 === 0 && edge < edges[index + 1] ? [[edge, edges[index + 1]]] : []));
}

// The kinds that are always marked, and those that were asked for.
function markedIn(call, lane, selection) {
  const kinds = matches(selection, lane, SETUP_PARTS) ? selection.kinds : [], asked = momentsIn(call, lane, kinds);
  const always = Object.keys(CALLS.kinds).filter((kind) => CALLS.kinds[kind].isAlwaysMarked && !kinds.includes(kind));
  // A brief sound that is also a missed turn gets one flag.
  const isRenamed = (moment) => kindShown(moment) !== CALLS.kinds[moment.kind];
  const taken = new Set(asked.filter(isRenamed).map((moment) => moment.start));
  return [...asked, ...momentsIn(call, lane, always).filter((moment) => !isRenamed(moment) && !taken.has(moment.start))];
}

function overviewOf(call, lanes, selection) {
  const view = { from: 0, to: call.seconds }, moments = lanes.flatMap((lane) => markedIn(call, lane, selection));
  const ticks = (tone) => {
    const own = moments.filter((moment) => kindShown(moment).tone === tone);
    return stretchesPath(own.map(({ start, end }) => [start, end]), view, 3);
  };
  return [
    plot("whole", { wave: wavePath(levelsOf(call.drawing.caller, view)), unheard: stretchesPath(silences(call), view) }),
    plot("ticks", { plain: ticks("plain"), suspect: ticks("suspect"), fault: ticks("fault") }),
  ];
}

function laneOf(title, about, ...plots) {
  const name = make("div", { className: "lane-name" }, make("span", {}, make("b", {}, title), about ? ` ${about}` : ""));
  return make("div", { className: "lane" }, name, ...plots);
}

function partyLanes(call, view) {
  const { agent, caller, replies, speech } = call.drawing, unheard = stretchesPath(silences(call), view);
  const party = (wave, spoken) =>
    plot("party", { spoken: stretchesPath(spoken, view), wave: wave && wavePath(levelsOf(wave, view)), unheard });
  const lanes = [laneOf("Caller's line", speech && "shaded where the labels say speech", party(caller, speech))];
  return agent || replies ? [laneOf("Agent", replies && "shaded during its replies", party(agent, replies)), ...lanes] : lanes;
}

// A flag keeps its word if a row has room for it. The current moment has the first pick.
function flagsOf(moments, view, pixels, current, onChoose) {
  const rows = Array.from({ length: FLAG_ROWS }, () => []);
  const visible = moments.filter(({ start, end }) => inView(view, [start, end]));
  visible.sort((one, other) => isSame(other, current) - isSame(one, current));
  const isCrowded = visible.length > pixels / CROWDED_PIXELS;
  return visible.map((moment) => {
    const kind = kindShown(moment), [left, right] = [moment.start, moment.end].map((at) => pixels * clamp(shareOf(view, at), 0, 1));
    const bar = Math.max(right - left, LEAST_FLAG_PIXELS), word = LETTER_PIXELS * kind.word.length + 8;
    const isFlipped = left + word > pixels; // Its word would run off the edge.
    const worded = isFlipped ? [left + bar - Math.max(word, bar), left + bar] : [left, left + Math.max(word, bar)];
    const freeRow = ([from, to]) => rows.findIndex((row) => row.every(([first, last]) => last <= from || to <= first));
    const hasWord = (!isCrowded || isSame(moment, current)) && freeRow(worded) >= 0;
    const taken = hasWord ? worded : [left, left + bar], row = freeRow(taken);
    rows[row]?.push(taken);
    const flag = make("button", { className: `flag ${kind.tone}`, tabIndex: -1, title: kind.word });
    if (hasWord) flag.append(make("span", { className: isFlipped ? "flipped" : "" }, kind.word));
    flag.setAttribute("aria-label", `${kind.word} at ${clock(moment.start)}`);
    flag.setAttribute("aria-current", isSame(moment, current));
    const top = `${(100 * Math.max(row, 0)) / FLAG_ROWS}%`;
    Object.assign(flag.style, { left: `${Math.min(left, pixels - bar)}px`, width: `${bar}px`, top });
    flag.onclick = () => onChoose(moment);
    return flag;
  });
}

function setupLane(call, lane, view, name, flags) {
  const scores = plot("scores", {
    score: areaPath(levelsOf(call.drawing.scores[lane.scores], view)),
    threshold: levelPath(lane.threshold),
  });
  const turns = plot("turns", { turn: stretchesPath(lane.turns, view) });
  return laneOf(name, "", scores, turns, make("div", { className: "flags" }, ...flags));
}

function axisOf(view, pixels) {
  const step = TICK_SECONDS.find((each) => (pixels * each) / (view.to - view.from) >= TICK_PIXELS) ?? TICK_SECONDS.at(-1);
  const ticks = [];
  for (let at = Math.ceil(view.from / step) * step; pixels * (1 - shareOf(view, at)) > TICK_PIXELS / 2; at += step) {
    ticks.push(make("span", {}, clock(at).slice(0, -2)));
    ticks.at(-1).style.left = percentOf(view, at);
  }
  return make("div", { className: "axis" }, ...ticks);
}
