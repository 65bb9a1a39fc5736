"use strict";

// A browser lays out a hundred rows at once, and takes seconds over thousands.
const ROWS_AT_A_TIME = 100;
const HISTORY_LINES_SHOWN = 50;
const MENUS = ["verdict", "pool", "state"];
const FILTERS = [...MENUS, "cause"];

const form = document.getElementById("filters");
const rows = document.getElementById("rows");
const more = document.getElementById("more");
const sorters = [...document.querySelectorAll("[data-sort]")];
const collator = new Intl.Collator("en", { numeric: true });
const historyForm = document.getElementById("history-filter");
const fields = [...["search", ...FILTERS].map((name) => form.elements[name]), ...(historyForm?.elements ?? [])];
const opened = new Set();

let nodes = [];
let sorted = [];
let matching = [];
let shown = 0;

// The nodes of a large fleet are compressed.
async function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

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
  const cause = form.elements.cause.value ? ` They are ${form.elements.cause.value}.` : "";
  const part = more.hidden ? "" : ` The first ${shown} are shown.`;
  document.getElementById("count").textContent = `Nodes that match: ${matching.length} of ${nodes.length}.${cause}${part}`;
  return openers;
}

function wordsIn(field) {
  return field.value.toLowerCase().split(/\s+/);
}

function refreshHistory() {
  if (!historyForm) return;
  const words = wordsIn(historyForm.elements.history);
  const lines = [...document.getElementById("history-rows").rows];
  const found = lines.filter((line) => words.every((word) => line.textContent.toLowerCase().includes(word)));
  const visible = new Set(found.slice(0, HISTORY_LINES_SHOWN));
  for (const line of lines) line.hidden = !visible.has(line);
  const part = found.length > visible.size ? ` The latest ${visible.size} are shown.` : "";
  document.getElementById("history-count").textContent = `Lines that match: ${found.length} of ${lines.length}.${part}`;
}

function refresh() {
  const words = wordsIn(form.elements.search);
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

// The address holds the filters, so that a reload, Back and a shared link all show the same nodes.
function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) field.value = wanted.get(field.name) ?? "";
  refresh();
  refreshHistory();
}

function writeAddress() {
  const filled = fields.filter((field) => field.value).map((field) => [field.name, field.value]);
  history.replaceState(null, "", `#${new URLSearchParams(filled)}`);
  readAddress();
}

function start(packed) {
  nodes = sorted = unpack(packed);
  for (const name of MENUS) {
    const values = [...new Set(nodes.map((node) => node[name]))].sort(collator.compare);
    form.elements[name].append(...values.map((value) => new Option(value, value)));
  }
  for (const sorter of sorters) {
    sorter.addEventListener("click", () => sortBy(sorter));
  }
  for (const link of document.querySelectorAll("[data-verdict], .skip")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      if (link.dataset.verdict) history.pushState(null, "", link.hash);
      readAddress();
      document.getElementById("nodes").scrollIntoView();
      form.elements.search.focus({ preventScroll: true });
    });
  }
  for (const each of document.forms) {
    each.hidden = false;
    each.addEventListener("input", writeAddress);
    each.addEventListener("submit", (event) => event.preventDefault());
  }
  form.elements.verdict.addEventListener("input", () => (form.elements.cause.value = ""));
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const name of ["search", ...FILTERS]) form.elements[name].value = "";
    writeAddress();
  });
  more.addEventListener("click", () => showMore()[0].focus());
  addEventListener("popstate", readAddress);
  document.getElementById("browser").hidden = false;
  readAddress();
}

const data = JSON.parse(document.getElementById("data").textContent);
if (typeof data === "string") inflate(data).then(start);
else start(data);
