// Tables: a long one sorts by any column, a wide one fits a phone, and the buttons and links of each are one stop for the Tab key.

const LEAST_ROWS_TO_SORT = 5;
const FIGURE = /([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?: (ms|s|min|h)\b)?/;
const IN_SECONDS = { ms: 0.001, s: 1, min: 60, h: 3600 };
const NEXT_ORDER = { none: "ascending", ascending: "descending", descending: "none" };
const MOVES = {
  ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -Infinity], End: [0, Infinity],
};
const alphabet = new Intl.Collator("en", { numeric: true });

// A cell's first number. One in brackets only says what a missing figure would rest on.
function figureIn(cell) {
  const [, digits, unit] = cell.textContent.replaceAll("−", "-").split("(")[0].match(FIGURE) ?? [];
  return digits ? Number(digits.replaceAll(",", "")) * (IN_SECONDS[unit] ?? 1) : null;
}

// Rows without a figure come last in both directions, and equal ones keep the report's order.
function sorted(rows, heading, order) {
  if (order === "none") return rows;
  const sign = order === "ascending" ? 1 : -1, cellOf = (row) => row.cells[heading.cellIndex];
  const byText = (one, other) => sign * alphabet.compare(cellOf(one).textContent, cellOf(other).textContent);
  if (!heading.classList.contains("figure")) return [...rows].sort(byText);
  const figures = new Map(rows.map((row) => [row, figureIn(cellOf(row))]));
  return [
    ...rows.filter((row) => figures.get(row) !== null).sort((one, other) => sign * (figures.get(one) - figures.get(other))),
    ...rows.filter((row) => figures.get(row) === null).sort(byText),
  ];
}

function makeSortable(table) {
  const rows = [...table.tBodies[0].rows], headings = [...table.tHead.rows[0].cells];
  for (const heading of headings.filter((each) => each.textContent.trim())) {
    const button = make("button", { className: "sort", title: "Sort by this column" }, ...heading.childNodes);
    button.onclick = () => {
      const order = NEXT_ORDER[heading.getAttribute("aria-sort") ?? "none"];
      for (const each of headings) each.removeAttribute("aria-sort");
      if (order !== "none") heading.setAttribute("aria-sort", order);
      table.tBodies[0].append(...sorted(rows, heading, order));
    };
    heading.append(button);
  }
}

// The nearest button in that direction, past any cells that have none.
function neighbour(button, [down, right]) {
  const cell = button.closest("td, th"), row = cell.parentElement;
  const cells = down ? [...row.closest("table").rows].map((each) => each.cells[cell.cellIndex]) : [...row.cells];
  const buttons = cells.map((each) => each.querySelector("button, a")).filter(Boolean);
  return buttons[clamp(buttons.indexOf(button) + down + right, 0, buttons.length - 1)];
}

function moveByArrows(table) {
  const buttons = [...table.querySelectorAll("button, a")];
  const makeStop = (stop) => buttons.forEach((each) => (each.tabIndex = each === stop ? 0 : -1));
  makeStop(buttons[0]);
  table.addEventListener("focusin", (event) => makeStop(event.target));
  table.onkeydown = (event) => {
    if (!MOVES[event.key] || isShortcut(event)) return;
    event.preventDefault();
    neighbour(event.target, MOVES[event.key]).focus();
  };
}

// At a phone's width, the style sheet stacks a row's words to leave room for its figures, or makes it a card.
function describe(table) {
  const headings = [...table.tHead.rows[0].cells], figures = table.tHead.querySelectorAll(".figure").length;
  const words = headings.length - figures;
  table.style.setProperty("--words", words);
  table.style.setProperty("--figures", figures);
  const hasSentences = words > 2 && (!figures || table.querySelector("td + td.long"));
  if (words > 1 && figures && !hasSentences) table.classList.add("stacked");
  if (!hasSentences) return;
  table.classList.add("cards");
  for (const cell of table.querySelectorAll("td")) cell.dataset.title = headings[cell.cellIndex].textContent;
}

for (const table of document.querySelectorAll("table:not(.map)")) {
  describe(table);
  if (table.tBodies[0].rows.length >= LEAST_ROWS_TO_SORT) makeSortable(table);
}
document.querySelectorAll("table").forEach(moveByArrows);
