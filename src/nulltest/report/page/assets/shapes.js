// Waveforms, scores and stretches as SVG paths. A view is { from, to }, in seconds. The style sheet colours them.

const PLOT_COLUMNS = 1000, PLOT_HEIGHT = 100;
const unpacked = new WeakMap();

const shareOf = (view, seconds) => (seconds - view.from) / (view.to - view.from);
const percentOf = (view, seconds) => `${100 * clamp(shareOf(view, seconds), 0, 1)}%`;
const inView = (view, [start, end]) => end >= view.from && start <= view.to;

// `paths` has each one's outline by its class, from the back to the front.
function plot(className, paths) {
  const element = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const box = { viewBox: `0 0 ${PLOT_COLUMNS} ${PLOT_HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true };
  const svg = element("svg", { class: `plot ${className}`, ...box });
  for (const [name, outline] of Object.entries(paths)) if (outline) svg.append(element("path", { class: name, d: outline }));
  return svg;
}

// The highest value in each column, from 0 to 1. `values` start at the second `offset`.
function highest(values, step, view, scale, offset = 0) {
  const place = (column) => (view.from - offset + ((view.to - view.from) * column) / PLOT_COLUMNS) / step;
  return Array.from({ length: PLOT_COLUMNS }, (_, column) => {
    const first = Math.floor(place(column)), last = Math.max(Math.floor(place(column + 1)), first + 1);
    let most = 0;
    for (let index = first; index < last; index++) most = Math.max(most, Math.abs(values[index] ?? 0));
    return Math.min(most / scale, 1);
  });
}

function levelsOf(curve, view) {
  if (!unpacked.has(curve)) unpacked.set(curve, bytesOf(curve.values));
  return highest(unpacked.get(curve), curve.step, view, 255);
}

function steps(heights) {
  return heights.map((height, column) => `V${(PLOT_HEIGHT * (1 - height)).toFixed(1)}H${column + 1}`).join("");
}

function areaPath(levels) {
  return `M0 ${PLOT_HEIGHT}${steps(levels)}V${PLOT_HEIGHT}Z`;
}

function wavePath(levels) {
  const half = (sign) => `M0 50${steps(levels.map((level) => 0.5 + sign * Math.max(0.48 * level, 0.008)))}V50Z`;
  return half(1) + half(-1);
}

function levelPath(level) {
  return `M0 ${PLOT_HEIGHT * (1 - level)}H${PLOT_COLUMNS}`;
}

// Each is at least `leastWidth` wide, so that none is lost in a long view.
function stretchesPath(stretches, view, leastWidth = 1) {
  const column = (seconds) => PLOT_COLUMNS * clamp(shareOf(view, seconds), 0, 1);
  return (stretches ?? [])
    .filter((stretch) => inView(view, stretch))
    .map(([start, end]) => {
      const width = Math.max(column(end) - column(start), leastWidth).toFixed(1);
      return `M${column(start).toFixed(1)} 0h${width}v${PLOT_HEIGHT}h-${width}Z`;
    })
    .join("");
}
