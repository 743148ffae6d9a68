// Finds the moments behind a figure. A selection is { kinds, backend, vad, endpointer, condition }, where null means any.

const SETUP_PARTS = ["backend", "vad", "endpointer"];
const DRAWN = CALLS.calls.filter((call) => call.drawing);
const distinct = (values) => [...new Set(values)];
const idsOf = (part) => distinct(CALLS.counts.map((each) => each[part]));
const VARYING_PARTS = SETUP_PARTS.filter((part) => idsOf(part).length > 1);

function matches(selection, thing, parts) {
  return parts.every((part) => !selection[part] || selection[part] === thing[part]);
}

// By the detector, and by whatever else tells it from the run's other set-ups.
function setupName(setup, parts = VARYING_PARTS) {
  const named = distinct(["vad", ...parts]).filter((part) => setup[part]);
  return named.map((part) => CALLS.labels[part][setup[part]]).join(", ");
}

function conditionName(condition) {
  return condition && idsOf("condition").length > 1 ? CALLS.labels.condition[condition] : "";
}

function selectionOf(kind, { backend, vad, endpointer }) {
  return { kinds: [kind], backend, vad, endpointer, condition: null };
}

function titleOf(selection) {
  const titles = selection.kinds.map((kind) => CALLS.kinds[kind].title);
  // What follows a title's comma tells it from its kin, and is not needed when they are all there.
  const kinds = titles.length === 1 ? titles[0] : distinct(titles.map((title) => title.split(",")[0])).join(", ");
  const within = [setupName(selection), conditionName(selection.condition)].filter(Boolean).join(", ");
  return within ? `${kinds}: ${within}` : kinds;
}

// In the whole run, whether or not the page has them.
function countOf(selection) {
  return CALLS.counts
    .filter((each) => matches(selection, each, [...SETUP_PARTS, "condition"]))
    .flatMap((each) => selection.kinds.map((kind) => each.counts[kind] ?? 0))
    .reduce((sum, count) => sum + count, 0);
}

function momentsIn(call, lane, kinds) {
  return kinds.flatMap((kind) => (lane.moments[kind] ?? []).map(([start, end]) => ({ call, lane, kind, start, end })));
}

// Those that can be heard. Where the figure is a time, the longest come first.
function momentsOf(selection) {
  const found = DRAWN.filter((call) => matches(selection, call, ["condition"])).flatMap((call) =>
    call.drawing.lanes
      .filter((lane) => matches(selection, lane, SETUP_PARTS))
      .flatMap((lane) => momentsIn(call, lane, selection.kinds))
      .filter(({ start, end }) => hasSound(call, ...around(call, start, end)))
      .sort((one, other) => one.start - other.start),
  );
  return isTimed(selection) ? found.sort((one, other) => other.end - other.start - (one.end - one.start)) : found;
}

function isTimed(selection) {
  return selection.kinds.every((kind) => CALLS.kinds[kind].isTimed);
}

function isSame(one, other) {
  return ["lane", "kind", "start", "end"].every((key) => one[key] === other?.[key]);
}

// An "mm-hm" for which no turn opened is counted among the missed turns, but it is no fault.
function kindShown({ lane, kind, start, end }) {
  const isBrief = lane.moments.brief?.some(([first, last]) => first <= start && end <= last);
  return CALLS.kinds[isBrief && CALLS.kinds[kind].mayBeBrief ? "brief" : kind];
}
