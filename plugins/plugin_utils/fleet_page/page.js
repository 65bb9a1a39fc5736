"use strict";

// A browser lays out a hundred rows at once, and takes seconds over thousands.
const ROWS_AT_A_TIME = 100;
const FILTERS = ["verdict", "pool", "state"];

const form = document.getElementById("filters");
const rows = document.getElementById("rows");
const more = document.getElementById("more");
const sorters = [...document.querySelectorAll("[data-sort]")];
const collator = new Intl.Collator("en", { numeric: true });
const nodes = unpack(JSON.parse(document.getElementById("data").textContent));
const opened = new Set();

let sorted = nodes;
let matching = nodes;
let shown = 0;

function unpack({ columns, rows, texts }) {
  const restore = (value) => (Array.isArray(value) ? value.map(restore) : texts[value]);
  return rows.map(restore).map((values) => ({
    ...Object.fromEntries(columns.map((column, index) => [column, values[index]])),
    searchable: values.flat(2).join("\n").toLowerCase(),
  }));
}

// Everything from the cluster enters the page here, and only ever as text.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function detailsRow(node) {
  const list = element("dl", "");
  for (const [heading, ...texts] of [["Why", node.why], ...node.details, ["Pool", node.pool], ["State", node.state]]) {
    list.append(element("dt", "", heading), ...texts.map((text) => element("dd", "", text)));
  }
  list.append(element("dt", "", "Created"), element("dd", "", `${node.created}, ${node.age} before this page`));
  return element("tr", "details", Object.assign(element("td", "", list), { colSpan: sorters.length }));
}

function addRow(node) {
  const opener = element("button", "", node.name);
  const row = element(
    "tr",
    "node",
    Object.assign(element("th", "name", opener), { scope: "row" }),
    element("td", "verdict", element("span", `verdict ${node.verdict}`, node.verdict)),
    ...["why", "pool", "state", "capacity", "age"].map((column) => element("td", column, node[column])),
  );
  rows.append(row);

  let details = null;
  function showDetails() {
    opener.setAttribute("aria-expanded", opened.has(node));
    details?.remove();
    if (opened.has(node)) {
      details = detailsRow(node);
      row.after(details);
    }
  }
  row.addEventListener("click", (event) => {
    const isSelectingText = event.target !== opener && !getSelection().isCollapsed;
    if (isSelectingText) return;
    if (!opened.delete(node)) opened.add(node);
    showDetails();
  });
  showDetails();
  return opener;
}

function showMore() {
  const openers = matching.slice(shown, shown + ROWS_AT_A_TIME).map(addRow);
  shown += openers.length;
  more.hidden = shown === matching.length;
  const part = more.hidden ? "" : ` The first ${shown} are shown.`;
  document.getElementById("count").textContent = `Nodes that match: ${matching.length} of ${nodes.length}.${part}`;
  return openers;
}

function refresh() {
  const words = form.elements.search.value.toLowerCase().split(/\s+/);
  const chosen = FILTERS.map((name) => [name, form.elements[name].value]).filter(([, value]) => value);
  matching = sorted.filter(
    (node) =>
      chosen.every(([name, value]) => node[name] === value) && words.every((word) => node.searchable.includes(word)),
  );
  rows.replaceChildren();
  shown = 0;
  showMore();
}

// Each press moves on: ascending, descending, and back to the troubled nodes first.
function sortBy(sorter) {
  const column = sorter.dataset.sort;
  const direction = { null: "ascending", ascending: "descending" }[sorter.parentElement.getAttribute("aria-sort")];
  sorters.forEach((other) => other.parentElement.removeAttribute("aria-sort"));
  sorted = nodes;
  if (direction) {
    sorter.parentElement.setAttribute("aria-sort", direction);
    const ascending =
      column === "age" ? (a, b) => collator.compare(b.created, a.created) : (a, b) => collator.compare(a[column], b[column]);
    sorted = [...nodes].sort(direction === "ascending" ? ascending : (a, b) => ascending(b, a));
  }
  refresh();
}

function clearFilters() {
  for (const name of ["search", ...FILTERS]) form.elements[name].value = "";
}

for (const name of FILTERS) {
  const values = [...new Set(nodes.map((node) => node[name]))].sort(collator.compare);
  form.elements[name].append(...values.map((value) => new Option(value, value)));
}
for (const sorter of sorters) {
  sorter.addEventListener("click", () => sortBy(sorter));
}
for (const link of document.querySelectorAll("[data-verdict]")) {
  link.addEventListener("click", () => {
    clearFilters();
    form.elements.verdict.value = link.dataset.verdict;
    refresh();
  });
}
form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => {
  // The browser empties the fields only after this event.
  clearFilters();
  refresh();
});
more.addEventListener("click", () => showMore()[0].focus());

document.getElementById("browser").hidden = false;
refresh();
