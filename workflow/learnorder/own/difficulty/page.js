// Shows the images, and keeps the decisions. Users' text enters the page as text nodes only.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const viewer = byId("viewer");
const flagged = new Set(data.flagged);
const STORE = `learnorder-decisions-${data.key}`;
const STEP = 20;
const KEYS = { k: "keep", r: "relabel", d: "drop", u: "undo", l: "choose", c: "copy" };
Object.assign(KEYS, { arrowright: "next", arrowleft: "previous", enter: "enlarge" });

// Paths and labels are spelt as in the CSV files, where an apostrophe disarms a formula.
const plain = (cell) => cell.replace(/^'/, "");
const labelName = (label) => plain(data.labels[label]);

// ---- Decisions: a path's cell -> [action, a label's cell]

let decisions = new Map();
let remembered = true;

function load() {
  try {
    if (remembered) decisions = new Map(JSON.parse(localStorage.getItem(STORE)));
  } catch {
    remembered = false;
  }
}

function change(edit) {
  load(); // Another tab may have added some.
  edit();
  try {
    localStorage.setItem(STORE, JSON.stringify([...decisions]));
  } catch {
    remembered = false;
  }
  refresh();
}

function save() {
  const cell = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const rows = [["path", "action", "label"], ...[...decisions].map((entry) => entry.flat())];
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  make("a", { href, download: "decisions.csv" }).click();
}

// ---- What is shown

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const button = (action, text) => make("button", { "data-do": action }, text);
const small = (text) => make("span", { class: "small" }, text);

function picture(row) {
  const image = data.images[row];
  if (!image.url) { // One short address, however often the picture appears.
    const bytes = Uint8Array.from(atob(image.picture.split(",")[1]), (char) => char.charCodeAt(0));
    image.url = URL.createObjectURL(new Blob([bytes], { type: "image/webp" }));
  }
  return make("img", { loading: "lazy", alt: plain(image.path), src: image.url });
}

function strip(title, rows, caption = (image) => image.score.toFixed(2)) {
  const tiles = rows.map((row) => {
    const tile = { class: "shot", "data-do": "open", "data-row": row };
    return make("button", tile, picture(row), caption(data.images[row]));
  });
  return rows.length > 0 && make("div", {}, small(title), make("div", { class: "tiles" }, tiles));
}

function typical(label, row, count) {
  const rows = data.ends[label][0].filter((other) => other !== row && !flagged.has(other));
  return strip(`Typical of ${labelName(label)}`, rows.slice(0, count));
}

function labelMenu() {
  const labels = [...data.labels.keys()].sort((a, b) => labelName(a).localeCompare(labelName(b)));
  const options = labels.map((label) => make("option", { value: label }, labelName(label)));
  return [make("select", { "aria-label": "Another label" }, options), button("assign", "Set label")];
}

// `kind` is "ranked", "paired" or "enlarged". `suggested` is a label, or -1.
function card(row, suggested, kind) {
  const image = data.images[row];
  const [enlarged, offered] = [kind === "enlarged", suggested >= 0 && labelName(suggested)];
  const doubt = offered && kind !== "paired" ? `, perhaps ${offered}` : "";
  const facts = [`Score ${image.score.toFixed(3)}`];
  if (image.support !== image.score) facts.push(`support ${image.support.toFixed(3)}`);
  if (image.split) facts.push(`in ${image.split}`);
  const strips = kind !== "paired" && [
    typical(image.label, row, enlarged ? 4 : 3),
    offered && typical(suggested, row, enlarged ? 4 : 3),
    enlarged && strip("Most similar", data.nearest[row] ?? [], (other) => labelName(other.label)),
  ];
  const details = make("div", {},
    make("h3", {}, `Labelled ${labelName(image.label)}${doubt}`),
    make("p", {}, facts.join(" · "), make("b", { class: "decision" })),
    make("p", { class: "path" }, make("code", {}, plain(image.path)), " ", button("copy", "Copy")),
    make("div", { class: "actions" },
      button("keep", "Keep"), offered && button("relabel", `Relabel as ${offered}`),
      button("drop", "Drop"), enlarged ? labelMenu() : button("choose", "Label…")),
    strips && make("div", { class: "strips" }, strips));
  const shot = enlarged ? picture(row) : make("button", { class: "shot", "data-do": "enlarge" }, picture(row));
  const attributes = { class: "card", tabindex: 0, "data-row": row, "data-suggested": suggested };
  return mark(make("article", attributes, shot, details));
}

function pair([first, second, similarity]) {
  const [one, other] = [first, second].map((row) => data.images[row].label);
  const differ = one !== other;
  const title = similarity === null ? "Of one group" : `Similarity ${similarity.toFixed(2)}`;
  return make("div", { class: "pair" },
    make("h3", {}, title, " ", differ && make("span", { class: "flag" }, "Labels differ")),
    card(first, differ ? other : -1, "paired"), card(second, differ ? one : -1, "paired"));
}

const ranked = (row) => card(row, data.images[row].rival, "ranked");

function mark(card) {
  const [action, label] = decisions.get(data.images[card.dataset.row].path) ?? ["", ""];
  if (card.dataset.action === action && card.dataset.label === label) return card;
  Object.assign(card.dataset, { action, label });
  const words = { keep: " · kept", drop: " · dropped", relabel: ` · now ${plain(label)}` };
  card.querySelector(".decision").textContent = words[action] ?? "";
  const asSuggested = !label || label === data.labels[card.dataset.suggested];
  for (const each of card.querySelectorAll("[data-do=keep], [data-do=relabel], [data-do=drop]")) {
    each.setAttribute("aria-pressed", each.dataset.do === action && asSuggested);
  }
  return card;
}

function refresh() {
  document.querySelectorAll(".card").forEach(mark);
  const count = (action) => [...decisions.values()].filter(([each]) => each === action).length;
  const open = data.flagged.filter((row) => !decisions.has(data.images[row].path)).length;
  byId("tally").textContent =
    `${count("keep")} kept, ${count("relabel")} relabelled, ${count("drop")} dropped, ${open} flagged to go.` +
    (remembered ? "" : " This browser will not remember them: save before you leave.");
}

// ---- What keys and clicks do

let origin = null; // The card or tile that the viewer was opened from.

function enlarge(from, row = Number(from.dataset.row)) {
  origin = from;
  const isOwn = from.matches(".card") && row === Number(from.dataset.row);
  const shown = card(row, isOwn ? Number(from.dataset.suggested) : data.images[row].rival, "enlarged");
  const moves = from.matches(".card") && [button("previous", "Previous"), button("next", "Next")];
  viewer.replaceChildren(make("div", { class: "actions" }, moves, button("close", "Close")), shown);
  if (!viewer.open) viewer.showModal();
  shown.focus({ preventScroll: true });
  viewer.scrollTop = 0;
}

function go(target) {
  if (!target) return;
  if (viewer.open) return enlarge(target);
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "nearest" });
}

const listed = () => [...document.querySelectorAll(".card:not(#viewer *)")];

function move(card, by) {
  const cards = listed();
  const place = cards.indexOf(viewer.open ? origin : card);
  const list = (each) => each?.closest("[id$=-list]");
  // Keys stop at the end of a list, so that none decides on an image of another kind by accident.
  const isRanked = (each) => each && !list(each).matches(".pairs");
  const [from, to] = [cards[place], cards[place + by]];
  if (from && (list(from) === list(to) || (isRanked(from) && isRanked(to)))) go(to);
  else if (by > 0 && isRanked(from) && !viewer.open) byId("more")?.focus();
}

function decide(card, action, label = "") {
  change(() => decisions.set(data.images[card.dataset.row].path, [action, label]));
}

const ACTIONS = {
  keep: (card) => decide(card, "keep"),
  drop: (card) => decide(card, "drop"),
  relabel: (card) => decide(card, "relabel", data.labels[card.dataset.suggested]),
  undo: (card) => change(() => decisions.delete(data.images[card.dataset.row].path)),
  choose(card) {
    if (!viewer.open) enlarge(card);
    viewer.querySelector("select").focus();
  },
  assign(card) {
    const label = Number(card.querySelector("select").value);
    if (label === data.images[card.dataset.row].label) decide(card, "keep");
    else decide(card, "relabel", data.labels[label]);
    card.focus({ preventScroll: true });
  },
  copy(card, source) {
    const text = (card ?? source.parentElement).querySelector("code");
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(text.textContent).catch(() => {}); // It stays selected.
  },
  enlarge: (card) => (viewer.open ? viewer.close() : enlarge(card)),
  open: (_, tile) => enlarge(viewer.open ? origin : tile, Number(tile.dataset.row)),
  close: () => viewer.close(),
  next: (card) => move(card, 1),
  previous: (card) => move(card, -1),
  start: () => go(listed().find((card) => !card.dataset.action)),
  more() {
    const list = byId("beyond-list");
    const cards = data.beyond.slice(list.children.length, list.children.length + STEP).map(ranked);
    list.append(...cards);
    byId("more").hidden = list.children.length === data.beyond.length;
    byId("end").hidden = !byId("more").hidden;
    go(cards[0]);
  },
  save,
  clear: () => confirm(`Forget all ${decisions.size} decisions?`) && change(() => decisions.clear()),
};

addEventListener("click", ({ target }) => {
  const source = target.closest("[data-do]");
  if (!source) return;
  const isUndo = source.getAttribute("aria-pressed") === "true";
  ACTIONS[isUndo ? "undo" : source.dataset.do](source.closest(".card"), source);
});

addEventListener("keydown", (event) => {
  const { target } = event;
  const card = viewer.open ? viewer.querySelector(".card") : target.closest(".card");
  let action = KEYS[event.key.toLowerCase()];
  if (target.matches("select")) action = action === "enlarge" && "assign";
  else if (action === "enlarge" && target !== card) return; // Enter presses a button.
  if (!card || !action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (action === "relabel" && card.dataset.suggested < 0) action = "choose";
  const decides = ["keep", "relabel", "drop", "assign"].includes(action);
  if (decides && event.repeat) return;
  ACTIONS[action](card);
  if (decides && (!viewer.open || origin.dataset.row === card.dataset.row)) move(card, 1);
});

viewer.addEventListener("close", () => go(viewer.open ? null : origin));
addEventListener("storage", () => (load(), refresh()));
addEventListener("beforeunload", (event) => !remembered && decisions.size && event.preventDefault());

load();
byId("flagged-list").append(...data.flagged.map(ranked));
byId("leaks-list")?.append(...data.leaks.map(pair));
byId("copies-list").append(...data.copies.map(pair));
for (const ends of document.querySelectorAll(".ends")) {
  const [easiest, hardest] = data.ends[ends.dataset.label];
  ends.append(...[strip("Easiest", easiest), strip("Hardest", hardest)].filter(Boolean));
}
refresh();
